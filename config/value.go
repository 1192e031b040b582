package config

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// value is one place in a room file, filled in or not. Its methods read it as
// one type or another. When it is not of that type they record a problem and
// return zero, so that one pass finds everything wrong with the file.
type value struct {
	node *yaml.Node // nil when the key is absent or has no value
	key  string
	line int // of the key; when absent, of what should have held it
	file *file
}

func (v value) given() bool { return v.node != nil }

// refuse records a problem, unless one is known here, within or around: a
// value that could not be read should not be blamed again for being zero.
func (v value) refuse(cause, remedy string) {
	for _, known := range v.file.problems {
		if within(v.key, known.Key) {
			return
		}
	}
	if v.sound() {
		v.file.problems = append(v.file.problems, Problem{v.line, v.key, cause, remedy})
	}
}

// sound reports whether no problem has been found in v so far.
func (v value) sound() bool {
	return !slices.ContainsFunc(v.file.problems, func(known Problem) bool { return within(known.Key, v.key) })
}

func within(key, outer string) bool {
	rest, found := strings.CutPrefix(key, outer)
	return found && (outer == "" || rest == "" || rest[0] == '.' || rest[0] == '[')
}

// require reports whether v is given, and refuses its absence.
func (v value) require(remedy string) bool {
	if !v.given() {
		v.refuse("is missing", remedy)
	}
	return v.given()
}

// forbid refuses v if it is given.
func (v value) forbid(cause, remedy string) {
	if v.given() {
		v.refuse(cause, remedy)
	}
}

func (v value) child(node *yaml.Node, key string, line int) value {
	if node != nil && node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if node != nil && node.ShortTag() == "!!null" {
		node = nil
	}
	return value{node: node, key: strings.TrimPrefix(v.key+key, "."), line: line, file: v.file}
}

// section is a mapping's values by key. It has every allowed key, given or not.
type section map[string]value

var (
	digitsPattern = regexp.MustCompile(`^[0-9]+$`)
	keyPattern    = regexp.MustCompile(`^[\w -]{1,32}`)
	namePattern   = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)
)

// section reads a mapping that may have the given keys and no others.
func (v value) section(keys ...string) section {
	fields := section{}
	for _, key := range keys {
		fields[key] = v.child(nil, "."+key, v.line)
	}
	if !v.given() {
		return fields
	}
	if v.node.Kind != yaml.MappingNode {
		v.refuse("must hold keys with values", `write "key: value", with a space after the colon, for any of: `+strings.Join(keys, ", "))
		return fields
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(v.node.Content[:min(len(v.node.Content), 2*mostKeys)], 2) {
		key := pair[0].Value
		// A mistyped line may have run a secret into its key: show only the start.
		field := v.child(pair[1], "."+cmp.Or(keyPattern.FindString(key), "?"), pair[0].Line)
		switch {
		case seen[key]:
			field.refuse(fmt.Sprintf("is also given on line %d", fields[key].line), "keep one")
		case slices.Contains(keys, key):
			fields[key], seen[key] = field, true
			v.file.lines[field.key] = field.line
		case digitsPattern.MatchString(key) && !field.given():
			v.refuseDecimalComma()
		case strings.Contains(key, "\u00a0"):
			field.refuse("has a non-breaking space", "retype the spaces on that line")
		case strings.Contains(key, ":"):
			field.refuse("has no space after its colon", `write "key: value"`)
		default:
			field.refuse("is not a known key", "check its spelling and indentation; the keys here are "+strings.Join(keys, ", "))
		}
	}
	return fields
}

// list reads a sequence of least to most items. Absent, it is empty.
func (v value) list(least, most int, example string) []value {
	if !v.given() {
		return nil
	}
	if v.node.Kind != yaml.SequenceNode {
		v.refuse("must be a list", "write it like "+example)
		return nil
	}
	if count := len(v.node.Content); count < least || count > most {
		wanted := fmt.Sprintf("%d to %d", least, most)
		if least == most {
			wanted = fmt.Sprint(least)
		}
		v.refuse(fmt.Sprintf("has %d items", count), fmt.Sprintf("give %s, like %s", wanted, example))
		return nil
	}
	var items []value
	for i, node := range v.node.Content {
		item := v.child(node, fmt.Sprintf("[%d]", i+1), node.Line)
		if !item.require("fill it in or remove it") {
			return nil
		}
		items = append(items, item)
	}
	return items
}

// text reads a scalar as it was typed, so that a room may be called 007.
func (v value) text() string {
	if !v.given() {
		return ""
	}
	text := strings.TrimSpace(v.node.Value)
	switch {
	case v.node.Kind != yaml.ScalarNode:
		v.refuse("must be a single value", "remove the list or the keys under it, or put the text in quotes")
	case text == "":
		v.refuse("is empty", "fill it in or remove it")
	}
	return text
}

// name reads a name that is safe in a topic, a label and a file name.
func (v value) name() string {
	name := v.text()
	if v.require("give a name such as boardroom or lectern") && !namePattern.MatchString(name) {
		v.refuse(fmt.Sprintf("%.70q is not a valid name", name), "use 1 to 64 of A-Z, a-z, 0-9, _ and -")
	}
	return name
}

// choice reads one of a few words, in any case.
func (v value) choice(words ...string) string {
	word := strings.ToLower(v.text())
	if v.given() && !slices.Contains(words, word) {
		v.refuse(fmt.Sprintf("%.40q is not known", v.text()), "use one of "+strings.Join(words, ", "))
	}
	return word
}

func (v value) flag() bool {
	return slices.Contains([]string{"true", "yes", "on"}, v.choice("true", "false", "yes", "no", "on", "off"))
}

// refuseWith records another package's error, which is of the form "cause; remedy".
func (v value) refuseWith(err error) {
	cause, remedy, _ := strings.Cut(err.Error(), "; ")
	v.refuse(cause, remedy)
}
