package diagram

import (
	"strings"
	"unicode"

	"github.com/go-fluig/go-fluig/internal/base/spelling"
)

const (
	fontSize   = 11
	lineHeight = 14
	textInset  = 5
)

// arialWidths has the width of each printable ASCII character, in hundredths of the font size.
var arialWidths = [...]int{
	28, 28, 36, 56, 56, 89, 67, 19, 33, 33, 39, 58, 28, 33, 28, 28, 56, 56, 56, 56, 56, 56, 56, 56, 56, 56, 28, 28, 58, 58, 58, 56,
	102, 67, 67, 72, 72, 67, 61, 78, 72, 28, 50, 67, 56, 83, 72, 78, 67, 78, 72, 67, 61, 72, 67, 94, 67, 67, 61, 28, 28, 28, 47, 56,
	33, 56, 56, 50, 56, 56, 28, 56, 56, 22, 22, 50, 22, 83, 56, 56, 56, 56, 33, 50, 28, 56, 50, 72, 50, 50, 50, 33, 26, 33, 58,
}

func runeWidth(r rune) int {
	switch {
	case r >= ' ' && r <= '~':
		return arialWidths[r-' ']
	case r > unicode.MaxLatin1:
		return 100
	case unicode.IsUpper(r):
		return 75
	}
	return 56
}

func textWidth(text string, size int) int {
	total := 0
	for _, r := range text {
		total += runeWidth(r)
	}
	return (total*size + 99) / 100
}

// wrap breaks text into lines of at most that width. It cuts a word only if the word alone is too wide.
func wrap(text string, width, size int) []string {
	var lines []string
	line := ""
	for word := range strings.FieldsSeq(text) {
		if line != "" && textWidth(line+" "+word, size) <= width {
			line += " " + word
			continue
		}
		if line != "" {
			lines = append(lines, line)
		}
		start, used, slash := 0, 0, 0
		for i, r := range word {
			if used += runeWidth(r) * size; used > width*100 && i > start {
				cut := i
				if slash > start {
					cut = slash
				}
				lines = append(lines, word[start:cut])
				start, used = cut, textWidth(word[cut:i], size)*100+runeWidth(r)*size
			}
			if r == '/' || r == '-' || r == '_' {
				slash = i + 1
			}
		}
		line = word[start:]
	}
	if line != "" {
		lines = append(lines, line)
	}
	return lines
}

// slug makes a YAML key of a name: "Aprovação do gestor" gives aprovacao_do_gestor.
func slug(name string) string {
	const maxLength = 32
	plain := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' {
			return r
		}
		return ' '
	}, spelling.Fold(name))
	key := ""
	for word := range strings.FieldsSeq(strings.TrimLeft(plain, " 0123456789")) {
		if key != "" && len(key)+len(word) >= maxLength {
			break
		}
		key += "_" + word[:min(len(word), maxLength)]
	}
	return strings.TrimPrefix(key, "_")
}
