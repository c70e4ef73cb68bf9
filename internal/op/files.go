package op

import (
	"cmp"
	"maps"
	"slices"

	"github.com/go-fluig/go-fluig/fluig"
)

// sandbox checks every path of the call, and reads the files that hold arguments.
func (p *pass) sandbox() error {
	for _, path := range p.Outputs {
		if err := p.call.Files.CheckWrite(path); err != nil {
			return err
		}
	}
	err := p.eachPath(func(f Field, path string) error {
		if path == "-" && f.Path != "read" && p.Op.DefaultFormat == "" {
			return fluig.Errorf(fluig.ErrInvalid, "%s cannot write this to standard output", p.name()).WithHint("name a file or folder instead of -")
		}
		if f.Path == "write" {
			return p.call.Files.CheckWrite(path)
		}
		return p.call.Files.Check(path)
	})
	if err == nil {
		err = p.keepInputs()
	}
	if err != nil || len(p.TextFiles) == 0 {
		return err
	}
	for name, path := range p.TextFiles {
		text, err := p.call.ReadText(path)
		if err != nil {
			return err
		}
		if isBlank(text) {
			return invalid("%s is empty", path)
		}
		p.args[name] = text
	}
	return p.decode(true)
}

// keepInputs refuses to write over a file that the same call reads or writes, under any name.
func (p *pass) keepInputs() error {
	used, outputs := slices.AppendSeq(slices.Clone(p.Inputs), maps.Values(p.TextFiles)), slices.Clone(p.Outputs)
	_ = p.eachPath(func(f Field, path string) error {
		if f.Path == "read" {
			used = append(used, path)
		} else if f.Path == "write" && path != "-" {
			outputs = append(outputs, path)
		}
		return nil
	})
	for _, output := range outputs {
		if slices.ContainsFunc(used, func(other string) bool { return p.call.Files.Same(output, other) }) {
			return fluig.Errorf(fluig.ErrInvalid, "%s would be overwritten, and this call also uses it for something else", output).
				WithHint("give the output another name")
		}
		used = append(used, output)
	}
	return nil
}

func (p *pass) eachPath(visit func(Field, string) error) error {
	for _, f := range p.fields {
		if f.Path == "" {
			continue
		}
		for _, path := range f.toWords(p.args[f.Name]) {
			if path == "" || (path == "-" && f.Path == "read" && p.Stdin != nil) {
				continue
			}
			if err := visit(f, path); err != nil {
				return err
			}
		}
	}
	return nil
}

// wholeText keeps a write from saving text that was cut, in an argument or in a file.
func (p *pass) wholeText() error {
	if !p.writes {
		return nil
	}
	for _, f := range p.fields {
		if err := checkWholeValue(cmp.Or(p.TextFiles[f.Name], f.Name), p.args[f.Name]); err != nil {
			return err
		}
	}
	return p.eachPath(func(f Field, path string) error {
		if f.Path != "read" {
			return nil
		}
		file, err := p.call.Files.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		return CheckWholeStream(path, file)
	})
}
