package explore

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/procxml"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/projecttest/internal/world"
	"github.com/go-fluig/go-fluig/internal/base/lazy"
)

const sampleText = "A sample text that is long enough."

const literal = `(?:"([^"\\]*)"|'([^'\\]*)'|(-?\d+(?:\.\d+)?))`

var (
	fieldRead = lazy.Regexp(`(?:(\w+)\s*=\s*[\w(\s."+]*)?(?:getCardValue|form\.getValue)\(\s*["'](\w+?)(?:___\d*)?["'][^)]*\)`)
	// comparison matches what follows a value that is compared with a literal.
	comparison = lazy.Regexp(`^[\w\s().]{0,30}?(?:[!=]==?|[<>]=?|(?:equals\w*|indexOf|contains|startsWith)\()\s*` + literal)
	anyLiteral = lazy.Regexp(`(?:getCardValue\(\s*["'][^"']*["'])|` + literal)
	message    = lazy.Regexp(`"([^"\\\n]*)(?:\\.[^"\\\n]*)*"|'([^'\\\n]*)(?:\\.[^'\\\n]*)*'`)
	// cellCompared matches a cell of a dataset that is compared with a literal.
	cellCompared = lazy.Regexp(`getValue\(\s*\w+\s*,[^)]*\)[\w\s().]{0,30}?[!=]==?\s*` + literal)
	caseLabel    = lazy.Regexp(`case\s+` + literal)
	dateName     = lazy.Regexp(`^(dt|data|date)|(_dt|Data|Date|_data|_date|[vV]encimento|[pP]razo)`)
)

// values knows what each field may hold. Fields are named in lower case, with no row number.
type values struct {
	controls map[string]world.Control
	compared map[string][]string // the literals that scripts and conditions compare it with
	assigns  map[string]bool     // it names who gets a task
	answers  []string            // the literals that scripts compare the cells of datasets with
	messages map[string][]string // the fields that the code names just before each text in it
}

func keyOf(cell string) string {
	name, _ := script.SplitCell(cell)
	return strings.ToLower(name)
}

func newValues(project *world.Project, process *world.Process) *values {
	v := &values{controls: map[string]world.Control{}, compared: map[string][]string{}, assigns: map[string]bool{}, messages: map[string][]string{}}
	controls := project.Controls(process.Version.FormID)
	for _, c := range controls {
		v.controls[keyOf(c.Name)] = c
	}
	note := func(name string) {
		if _, known := v.controls[keyOf(name)]; !known && len(controls) == 0 && name != "" { // the page is not known
			v.controls[keyOf(name)] = world.Control{Field: script.Field{Name: name}, IsFixed: true}
		}
	}
	noteAssignment := func(a procxml.Assignment) {
		note(a.Setting("FormField"))
		v.assigns[keyOf(a.Setting("FormField"))] = true
	}
	for _, state := range process.Version.Model().States {
		noteAssignment(state.Assignment)
		for _, c := range state.Conditions {
			v.readCode(c.Expression, note)
			noteAssignment(c.Assignment)
			for _, rule := range c.Rules {
				note(rule.Field)
				v.compare(rule.Field, rule.Value)
			}
		}
	}
	for _, item := range project.Items {
		if item.Ref == process.Ref || item.ID == process.Form {
			for _, file := range item.Scripts {
				v.readCode(string(file.Data), note)
			}
		}
	}
	return v
}

func (v *values) compare(field, value string) {
	if key := keyOf(field); !slices.Contains(v.compared[key], value) {
		v.compared[key] = append(v.compared[key], value)
	}
}

// readCode finds the literals that a field is compared with, directly or through a variable.
func (v *values) readCode(code string, note func(field string)) {
	for _, m := range cellCompared().FindAllStringSubmatch(code, -1) {
		v.answers = distinct(v.answers, around(m)[:1])
	}
	variables := map[string]string{}
	defer v.readMessages(code, variables)
	for _, at := range fieldRead().FindAllStringSubmatchIndex(code, -1) {
		field := code[at[4]:at[5]]
		note(field)
		variables[field], variables[code[max(at[2], 0):max(at[3], 0)]] = field, field
		places := []int{at[1]}
		for rest, name := at[1], code[max(at[2], 0):max(at[3], 0)]; name != ""; {
			i := strings.Index(code[rest:], name)
			if i < 0 || len(places) > 40 {
				break
			}
			rest += i + len(name)
			places = append(places, rest)
		}
		for _, place := range places {
			if m := comparison().FindStringSubmatch(code[place:min(place+200, len(code))]); m != nil {
				v.compareLiteral(field, m)
			} else if before := code[max(0, place-60):place]; strings.Contains(before[strings.LastIndexByte(before, '\n')+1:], "switch") {
				for _, m := range caseLabel().FindAllStringSubmatch(code[place:min(place+2000, len(code))], 8) {
					v.compareLiteral(field, m)
				}
			}
		}
	}
}

func (v *values) readMessages(code string, variables map[string]string) {
	const reach = 1500
	for _, at := range message().FindAllStringSubmatchIndex(code, -1) {
		text := code[max(at[2], at[4]):max(at[3], at[5])]
		if len(text) < 8 || v.controls[keyOf(text)].Name != "" {
			continue
		}
		// The fields are those of the nearest if that names any.
		var fields []string
		before := code[max(0, at[0]-reach):at[0]]
		for _, name := range slices.Backward(strings.FieldsFunc(before, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })) {
			if name == "if" && len(fields) > 0 {
				break
			} else if field := cmp.Or(variables[name], v.controls[keyOf(strings.TrimSuffix(name, "___"))].Name); field != "" {
				fields = append(fields, keyOf(field))
			}
		}
		v.messages[text] = distinct(v.messages[text], fields)
	}
}

// groupsNear gives, for each part of what a script threw, the cells that it read and that its code names just before that part.
func (v *values) groupsNear(thrown string, reads []string) (groups [][]string) {
	const most = 12 // a text that many fields share points at none
	for _, text := range slices.Sorted(maps.Keys(v.messages)) {
		if fields := v.messages[text]; len(fields) <= most && strings.Contains(thrown, text) {
			var cells []string
			for _, field := range fields {
				cells = append(cells, slices.DeleteFunc(slices.Clone(reads), func(cell string) bool { return keyOf(cell) != field })...)
			}
			groups = append(groups, cells)
		}
	}
	return groups
}

func (v *values) compareLiteral(field string, match []string) {
	for _, value := range around(match) {
		v.compare(field, value)
	}
}

// around returns a literal's text and, for a number, its neighbours.
func around(match []string) []string {
	if n, err := strconv.ParseFloat(match[3], 64); err == nil {
		return []string{match[3], strconv.FormatFloat(n+1, 'f', -1, 64), strconv.FormatFloat(n-1, 'f', -1, 64)}
	}
	return []string{match[1] + match[2]}
}

func literalsOf(gateway *procxml.State) (literals []string) {
	for _, c := range gateway.Conditions {
		for _, m := range anyLiteral().FindAllStringSubmatch(c.Expression, -1) {
			if !strings.HasPrefix(m[0], "getCardValue") {
				literals = append(literals, around(m)...)
			}
		}
	}
	return literals
}

// usual is the value that a field gets first.
func (v *values) usual(cell string) string {
	key := keyOf(cell)
	c := v.controls[key]
	isFilled := func(option string) bool {
		return option != "" && !strings.Contains(strings.ToLower(option), "selecion")
	}
	switch i := slices.IndexFunc(c.Options, isFilled); {
	case v.assigns[key]:
		return store.AdminCode
	case i >= 0:
		return c.Options[i]
	case c.Default != "":
		return c.Default
	case c.Type == "date":
		return world.Epoch.Format(time.DateOnly)
	case strings.Contains(key, "cnpj"): // these two are the usual examples, with valid check digits
		return "11.222.333/0001-81"
	case strings.Contains(key, "cpf"):
		return "111.444.777-35"
	case c.Type == "textarea":
		return sampleText
	case strings.Contains(key, "fone") || strings.Contains(key, "celular"):
		return "(11) 90000-0000"
	case c.Type == "time" || strings.HasPrefix(key, "hora"):
		return "10:00"
	case dateName().MatchString(c.Name):
		return world.Epoch.Format("02/01/2006")
	case c.Type == "email" || strings.Contains(key, "mail"):
		return "ana@example.com"
	}
	return "1"
}

// known lists the values that the form or the scripts give a meaning to.
func (v *values) known(cell string) []string {
	const most = 12
	key := keyOf(cell)
	if v.assigns[key] {
		return nil
	}
	c := v.controls[key]
	if c.IsClosed() { // the page can send nothing else
		compared := slices.DeleteFunc(slices.Clone(v.compared[key]), func(value string) bool { return !slices.Contains(c.Options, value) })
		all := distinct(compared, c.Options)
		return all[:min(len(all), max(most, len(compared)+1))]
	}
	return distinct(v.compared[key], c.Options)
}

// others lists every value worth trying in a field, the known ones first.
func (v *values) others(cell string) []string {
	if key := keyOf(cell); v.assigns[key] || v.controls[key].IsClosed() {
		return v.known(cell)
	}
	return distinct(v.known(cell), []string{"", v.usual(cell), "0", "100", "20/06/2026", "01/05/2026", "2026-06-20", "01/06/2026 08:00:00", "1,00", "11:00", sampleText})
}

func distinct(lists ...[]string) (all []string) {
	for _, value := range slices.Concat(lists...) {
		if !slices.Contains(all, value) {
			all = append(all, value)
		}
	}
	return all
}

// fill gives a value to each field that is blank in card, and one row to each child table.
func (v *values) fill(card map[string]string) map[string]string {
	cells := map[string]string{}
	for _, c := range v.controls {
		cell := c.Name
		if c.Table != "" {
			cell = script.JoinCell(cell, 1)
		}
		if card[cell] == "" {
			cells[cell] = v.usual(cell)
		}
	}
	return cells
}

// cellsToAnswer lists what else an invented dataset may hold in every cell. Nil stands for no row.
func (v *values) cellsToAnswer() []*string {
	const most = 6
	cells := []*string{nil}
	for _, cell := range distinct(v.answers[:min(len(v.answers), most)], []string{"", "1"}) {
		cells = append(cells, &cell)
	}
	return cells
}

// cell spells a name that a script read as the form does. It is empty if the form has no such field.
func (v *values) cell(name string) string {
	c, known := v.controls[keyOf(name)]
	if _, row := script.SplitCell(name); !known || (row > 0) != (c.Table != "") {
		return ""
	}
	return c.Name + name[len(keyOf(name)):]
}

// canBeTyped reports whether a person can leave that value in the field.
func (v *values) canBeTyped(cell, value string) bool {
	c, known := v.controls[keyOf(cell)]
	return !known || !c.IsFixed && c.Type != "zoom" && (slices.Contains(c.Options, value) || len(c.Options) == 0 && c.Type != "select")
}
