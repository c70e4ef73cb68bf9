package java

import (
	"bytes"
	"crypto/md5"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"hash"
	"net/url"
	slashpath "path"
	"strings"
)

// buffer holds the bytes behind streams, readers and writers. Files exist only in the memory of one engine.
type buffer struct{ bytes.Buffer }

// stream is every stream, reader and writer. One that wraps another shares its buffer.
type stream struct {
	class     string
	data      *buffer
	charset   string // empty for a stream of bytes
	delimiter string // of a Scanner
}

// NewStream returns an InputStream over data, which also serves as an OutputStream, and a function that returns its content.
func NewStream(data []byte) (Object, func() []byte) {
	s := &stream{class: "java.io.InputStream", data: &buffer{*bytes.NewBuffer(data)}}
	return s, s.data.Bytes
}

var _ = define(`java.io.StringReader java.io.StringWriter java.io.InputStreamReader java.io.OutputStreamWriter java.io.BufferedReader
	java.io.BufferedWriter java.io.PrintWriter java.io.FileReader java.io.FileWriter java.util.Scanner java.io.ByteArrayInputStream
	java.io.ByteArrayOutputStream java.io.BufferedInputStream java.io.BufferedOutputStream java.io.DataInputStream java.io.DataOutputStream
	java.io.FileInputStream java.io.FileOutputStream`, func(name string) *Class {
	return &Class{New: func(vm *VM, args ...any) *stream {
		s := &stream{class: name, data: &buffer{}, delimiter: `\s+`}
		if !strings.HasSuffix(name, "Stream") {
			s.charset = "UTF-8"
		}
		source, second := optional(args, nil), optional(args[min(1, len(args)):], nil)
		if _, isPath := source.(string); isPath && strings.HasPrefix(name, "java.io.File") {
			source = file{vm, Text(source)}
		}
		switch source := source.(type) {
		case *stream:
			s.data = source.data
			if source.charset != "" {
				s.charset = source.charset
			}
		case *array:
			s.data.Write(source.bytes())
		case file:
			s.data = source.open(strings.Contains(name, "Writer") || strings.Contains(name, "Output"), second == true)
		case nil, float64:
		default:
			s.data.WriteString(Text(source))
		}
		if named, ok := second.(string); ok {
			s.charset = named
		} else if named, ok := second.(Enum); ok {
			s.charset = named.Value
		}
		return s
	}}
})

func (s *stream) JavaClass() string { return s.class }
func (s *stream) String() string    { return s.decode(s.data.Bytes()) }

func (s *stream) decode(data []byte) string {
	if s.charset == "" {
		return decode(data, "UTF-8")
	}
	return decode(data, s.charset)
}

func (s *stream) ToString(name ...string) string {
	if len(name) > 0 {
		return decode(s.data.Bytes(), name[0])
	}
	return s.String()
}

func (*stream) Close()                   {}
func (*stream) Flush()                   {}
func (s *stream) Available() int         { return s.data.Len() }
func (s *stream) Size() int              { return s.data.Len() }
func (s *stream) Ready() bool            { return s.data.Len() > 0 }
func (s *stream) HasNextLine() bool      { return s.Ready() }
func (s *stream) HasNext() bool          { return len(bytes.TrimSpace(s.data.Bytes())) > 0 }
func (s *stream) NextLine() any          { return s.ReadLine() }
func (s *stream) ToByteArray() []byte    { return s.data.Bytes() }
func (s *stream) ReadAllBytes() []byte   { return s.data.Next(s.data.Len()) }
func (s *stream) NewLine()               { s.data.WriteString("\n") }
func (s *stream) Print(value any)        { s.Write(Text(value)) }
func (s *stream) Println(value ...any)   { s.Write(Text(optional(value, "")) + "\n") }
func (s *stream) Append(v any) *stream   { s.Print(v); return s }
func (s *stream) WriteBytes(text string) { s.data.Write(encode(text, "ISO-8859-1")) }

func (s *stream) UseDelimiter(pattern string) *stream { s.delimiter = pattern; return s }

func (s *stream) Next() string {
	if !s.HasNext() {
		Raise("java.util.NoSuchElementException", "")
	}
	at := compilePattern(s.delimiter).FindIndex(s.data.Bytes())
	if at == nil || at[1] == 0 {
		return s.decode(s.ReadAllBytes())
	}
	if token := s.data.Next(at[1])[:at[0]]; len(token) > 0 {
		return s.decode(token)
	}
	return s.Next()
}

func (s *stream) ReadLine() any {
	if !s.Ready() {
		return nil
	}
	line, _ := s.data.ReadBytes('\n') // the last line needs no end
	return s.decode(bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r")))
}

// Read returns one byte or character, or fills an array and returns the count. It returns -1 at the end.
func (s *stream) Read(args ...any) int {
	target, fills := optional(args, nil).(*array)
	switch {
	case !s.Ready():
		return -1
	case fills:
		from, count := span(args[1:], len(target.items))
		data := s.data.Next(count)
		for i, b := range data {
			target.items[from+i] = int(int8(b))
		}
		return len(data)
	case strings.EqualFold(s.charset, "UTF-8"):
		r, _, _ := s.data.ReadRune()
		return int(r)
	}
	return int(s.data.Next(1)[0])
}

// span reads an optional offset and length.
func span(args []any, length int) (from, count int) {
	if len(args) < 2 {
		return 0, length
	}
	from, count = int(number(args[0])), int(number(args[1]))
	checkRange(from, from+count, length)
	return from, count
}

func (s *stream) Write(value any, part ...any) {
	switch v := value.(type) {
	case *array:
		from, count := span(part, len(v.items))
		s.data.Write(v.bytes()[from : from+count])
	case int, float64:
		s.data.WriteByte(byte(int(number(v))))
	default:
		if s.charset == "" {
			s.data.WriteString(Text(v))
		} else {
			s.data.Write(encode(Text(v), s.charset))
		}
	}
}

// file is java.io.File.
type file struct {
	vm   *VM
	path string
}

var _ = define("java.io.File", func(string) *Class {
	return &Class{
		New:    func(vm *VM, parts ...string) file { return file{vm, slashpath.Join(parts...)} },
		Static: Members{"separator": "/", "pathSeparator": ":"},
	}
})

func (f file) open(writes, appends bool) *buffer {
	if !writes && !f.Exists() {
		Raise("java.io.FileNotFoundException", f.path+" (No such file or directory)")
	}
	f.CreateNewFile()
	content := f.vm.files[f.path]
	if !writes {
		return &buffer{*bytes.NewBuffer(bytes.Clone(content.Bytes()))}
	} else if !appends {
		content.Reset()
	}
	return content
}

func (f file) CreateNewFile() bool {
	if f.Exists() {
		return false
	} else if f.vm.files == nil {
		f.vm.files = map[string]*buffer{}
	}
	f.vm.files[f.path] = &buffer{}
	return true
}

func (file) JavaClass() string         { return "java.io.File" }
func (f file) String() string          { return f.path }
func (f file) Exists() bool            { return f.vm.files[f.path] != nil }
func (f file) IsFile() bool            { return f.Exists() }
func (f file) Delete() bool            { defer delete(f.vm.files, f.path); return f.Exists() }
func (file) Mkdir() bool               { return true }
func (file) Mkdirs() bool              { return true }
func (f file) GetName() string         { return slashpath.Base(f.path) }
func (f file) GetPath() string         { return f.path }
func (f file) GetAbsolutePath() string { return f.path }
func (f file) GetAbsoluteFile() file   { return f }
func (f file) GetParentFile() file     { return file{f.vm, slashpath.Dir(f.path)} }

// Where the server keeps its log.
const (
	LogFolder = "/fluig/appserver/standalone/log"
	LogName   = "server.log"
)

// List returns null for any folder but that of the log.
func (f file) List() any {
	if f.path != LogFolder {
		return nil
	}
	return &array{class: "[Ljava.lang.String;", items: []any{"audit.log", LogName}}
}

// NewRandomAccessFile returns a java.io.RandomAccessFile that reads data.
func NewRandomAccessFile(data []byte) Object {
	at := 0
	return NewObject("java.io.RandomAccessFile", Members{
		"length": func() int { return len(data) },
		"seek":   func(position int) { at = position },
		"close":  Ignore,
		"readFully": func(into any) {
			target, _ := into.(*array)
			if target == nil || at < 0 || at+len(target.items) > len(data) {
				Raise("java.io.EOFException", "")
			}
			for i := range target.items {
				target.items[i], at = int(int8(data[at])), at+1
			}
		},
	})
}

var _ = define("java.nio.charset.StandardCharsets java.nio.charset.Charset", func(string) *Class {
	named := func(name string) Enum { charset(name); return Enum{"java.nio.charset.Charset", name} }
	return &Class{Static: Members{"UTF_8": named("UTF-8"), "ISO_8859_1": named("ISO-8859-1"), "US_ASCII": named("US-ASCII"), "forName": named}}
})

var _ = define("java.util.Base64", func(string) *Class {
	encoder := NewObject("java.util.Base64$Encoder", Members{
		"encodeToString": base64.StdEncoding.EncodeToString,
		"encode":         func(data []byte) []byte { return base64.StdEncoding.AppendEncode(nil, data) },
	})
	decoder := NewObject("java.util.Base64$Decoder", Members{"decode": func(source any) []byte {
		if encoded, ok := source.(*array); ok {
			source = string(encoded.bytes())
		}
		data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(Text(source), "=\r\n"))
		if err != nil {
			Raise("java.lang.IllegalArgumentException", "Illegal base64 character")
		}
		return data
	}})
	getDecoder := func() Object { return decoder }
	return &Class{Static: Members{"getEncoder": func() Object { return encoder }, "getDecoder": getDecoder, "getMimeDecoder": getDecoder}}
})

var _ = define("java.net.URLEncoder java.net.URLDecoder", func(string) *Class {
	return &Class{Static: Members{
		"encode": func(s string, name ...string) string {
			return strings.NewReplacer("%2A", "*", "~", "%7E").Replace(url.QueryEscape(string(encode(s, optional(name, "UTF-8")))))
		},
		"decode": func(s string, name ...string) (string, error) {
			plain, err := url.QueryUnescape(s)
			return decode([]byte(plain), optional(name, "UTF-8")), err
		},
	}}
})

var _ = define("java.util.UUID", func(name string) *Class {
	return &Class{Static: Members{"randomUUID": func() Enum {
		var b [16]byte
		_, _ = rand.Read(b[:]) // it never fails
		b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
		return Enum{name, fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])}
	}}}
})

var _ = define("java.security.MessageDigest", func(name string) *Class {
	return &Class{Static: Members{"getInstance": func(algorithm string) Object {
		build := map[string]func() hash.Hash{"MD5": md5.New, "SHA-1": sha1.New, "SHA-256": sha256.New}[strings.ToUpper(algorithm)]
		if build == nil {
			panic(Unsupported(name + " for " + algorithm))
		}
		sum := build()
		return NewObject(name, Members{
			"reset":  sum.Reset,
			"update": func(data []byte) { sum.Write(data) },
			"digest": func(data ...[]byte) []byte { defer sum.Reset(); sum.Write(optional(data, nil)); return sum.Sum(nil) },
		})
	}}}
})

var _ = define("org.apache.commons.lang.StringUtils org.apache.commons.lang3.StringUtils", func(string) *Class {
	padding := func(s string, size int, with []string) string {
		checkLength(float64(size) * 16)
		missing := max(size-len([]rune(s)), 0)
		return string([]rune(strings.Repeat(optional(with, " "), missing) + strings.Repeat(" ", missing))[:missing])
	}
	return &Class{Static: Members{
		"leftPad":    func(s string, size int, with ...string) string { return padding(s, size, with) + s },
		"rightPad":   func(s string, size int, with ...string) string { return s + padding(s, size, with) },
		"isEmpty":    func(s string) bool { return s == "" },
		"isNotEmpty": func(s string) bool { return s != "" },
		"isBlank":    func(s string) bool { return strings.TrimSpace(s) == "" },
		"isNotBlank": func(s string) bool { return strings.TrimSpace(s) != "" },
	}}
})
