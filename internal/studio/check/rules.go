package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/internal/base/spelling"
)

// rules is every rule, in the order of the manual.
var rules = []*Rule{
	syntax, dialect, character, garbledText, truncatedText, passwordLiteral,
	fieldMissing, tableMissing, stateMissing, conditionFieldMissing, undefinedFunction, datasetCase, duplicateField,
	unknownMember, unknownKey, wrongContext, eventName, eventNoFunction, entryPoint, valuesColumn,
	javaStrictEqual, newException, completeTask, constRepeated, constInLoop,
	sqlConcat, jdbcClose,
	noStart, noEnd, deadEnd, unreachable, gatewayNoConditions, conditionSyntax, brokenLink, noErrorEvent, emptyAssignment, invalidID,
	manifest, unreadable, emptyScript, duplicateID, malformedXML, staleXML, processSource, form, missingFile, fileName, unusedFile,
}

// Rule is one kind of finding. The manual's table and "check --explain" are made from it.
type Rule struct {
	Name  string   `json:"name"`
	Level Severity `json:"level"`
	// Strict means that a strict check makes this warning an error.
	Strict bool `json:"strict"`
	// Required means that a deploy cannot go past the rule's errors, so no setting lowers them.
	Required bool   `json:"required"`
	Finds    string `json:"finds"`
	Why      string `json:"why"` // what happens on the server
	Fix      string `json:"fix"`

	run func(*unit, report) // nil if the code that reads the project reports it
}

// eachScript runs a rule on each script and gateway condition that parses.
func eachScript(run func(*script, report)) func(*unit, report) {
	return func(u *unit, found report) {
		for _, s := range u.scripts {
			run(s, found)
		}
	}
}

// RuleNamed returns a rule, or an error that offers the nearest name.
func RuleNamed(name string) (*Rule, error) {
	if rule := findRule(name); rule != nil {
		return rule, nil
	}
	names := make([]string, len(rules))
	for i, rule := range rules {
		names[i] = rule.Name
	}
	if nearest := spelling.Nearest(name, names); nearest != "" {
		return nil, fmt.Errorf("no rule is named %q; did you mean %s?", name, nearest)
	}
	return nil, fmt.Errorf("no rule is named %q; the rules are %s", name, strings.Join(names, ", "))
}

func findRule(name string) *Rule {
	if i := slices.IndexFunc(rules, func(r *Rule) bool { return r.Name == name }); i >= 0 {
		return rules[i]
	}
	return nil
}

func (r *Rule) level() string {
	switch {
	case r.Required:
		return "error, required"
	case r.Strict:
		return "warning; error if strict"
	}
	return string(r.Level)
}

// Explain describes the rule for a person.
func (r *Rule) Explain() string {
	text := fmt.Sprintf("%s (%s)\n\nFinds: %s\nWhy:   %s\nFix:   %s\n", r.Name, r.level(), r.Finds, r.Why, r.Fix)
	if !r.Required {
		text += fmt.Sprintf("\nTo change its level, write %s = \"error\", \"warning\" or \"off\" under [rules] in fluig.toml.\n", r.Name)
	}
	return text
}

// Manual lists the rules in Markdown, for the manual.
func Manual() string {
	var table strings.Builder
	table.WriteString("| Rule | Level | Finds | On the server |\n|---|---|---|---|\n")
	for _, r := range rules {
		fmt.Fprintf(&table, "| `%s` | %s | %s | %s |\n", r.Name, r.level(), r.Finds, r.Why)
	}
	return table.String()
}
