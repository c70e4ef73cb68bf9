package java

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"
	"github.com/go-fluig/go-fluig/internal/js"
)

// xmlList is E4X's XML and XMLList. An XML value is a list of one node.
type xmlList struct {
	nodes []*node
	// An empty list remembers where it came from, so that x.a.b = 1 can create a.
	owner *xmlList
	key   string
}

func (*xmlList) JavaClass() string { return "XML" }

func asXML(value goja.Value) *xmlList {
	if o, ok := value.(*goja.Object); ok && o.ExportType() == xmlWrapperType {
		return o.Export().(xmlWrapper).list
	}
	return nil
}

func (vm *VM) xmlConstructor(many bool) goja.Value {
	constructor := vm.ToValue(func(call goja.ConstructorCall) *goja.Object {
		defer vm.translate()
		source := ""
		if list := asXML(call.Argument(0)); list != nil {
			source = xmlMethods{list}.serialize()
		} else if !goja.IsUndefined(call.Argument(0)) && !goja.IsNull(call.Argument(0)) {
			source = call.Argument(0).String()
		}
		if strings.HasPrefix(source, "<>") {
			source = strings.TrimSuffix(source[2:], "</>")
		}
		document, err := parseXML(source)
		if strings.HasPrefix(strings.TrimSpace(source), "<?xml") {
			panic(vm.NewTypeError(`The processing instruction target matching "[xX][mM][lL]" is not allowed.`))
		} else if err != nil {
			panic(vm.NewTypeError("%s", err))
		}
		if trim(document); len(document.children) > 1 && !many {
			panic(vm.NewError("SyntaxError", "XML objects may contain at most one node."))
		} else if len(document.children) == 0 && !many {
			document.add(&node{kind: textNode})
		}
		for _, root := range document.children {
			root.parent = nil
		}
		return vm.wrapXML(&xmlList{nodes: document.children}, false)
	}).(*goja.Object)
	_ = constructor.DefineDataPropertySymbol(goja.SymHasInstance, vm.ToValue(func(v goja.Value) bool { return asXML(v) != nil }), goja.FLAG_FALSE, goja.FLAG_FALSE, goja.FLAG_FALSE)
	return constructor
}

// trim drops the white space around text, as E4X does by default.
func trim(n *node) {
	n.value = strings.TrimSpace(n.value)
	for _, child := range n.children {
		trim(child)
	}
	n.children = slices.DeleteFunc(n.children, func(child *node) bool { return child.kind == textNode && child.value == "" })
}

func (vm *VM) newNamespace(call goja.ConstructorCall) *goja.Object {
	uri := call.Argument(max(len(call.Arguments)-1, 0)).String()
	_ = call.This.Set("uri", uri)
	_ = call.This.Set("toString", func() string { return uri })
	return call.This
}

func (l *xmlList) simple() bool {
	isElement := func(n *node) bool { return n.kind == elementNode }
	if len(l.nodes) == 1 {
		return !slices.ContainsFunc(l.nodes[0].children, isElement)
	}
	return !slices.ContainsFunc(l.nodes, isElement)
}

func (l *xmlList) String() string {
	if l.simple() {
		return strings.Join(convertAll(l.nodes, (*node).GetTextContent), "")
	}
	return xmlMethods{l}.serialize()
}

// matcher reads a key such as name, *, {uri}name or {*}name.
func (vm *VM) matcher(key string) func(*node) bool {
	space := ""
	if rest, qualified := strings.CutPrefix(key, "{"); qualified {
		space, key, _ = strings.Cut(rest, "}")
	} else if key == "*" {
		space = "*"
	} else if preset := vm.Get(js.Runtime).(*goja.Object).Get("namespace"); preset != nil {
		space = preset.String()
	}
	return func(n *node) bool {
		if n.kind == attributeNode {
			return !strings.HasPrefix(n.name, "xmlns") && (key == "*" || key == n.localName())
		}
		return (key == "*" || n.kind == elementNode && key == n.localName()) && (space == "*" || space == n.namespace())
	}
}

// selected returns the children, or with a key that starts with @ the attributes.
func (l *xmlList) selected(vm *VM, key string) *xmlList {
	name, isAttribute := strings.CutPrefix(key, "@")
	found, match := &xmlList{owner: l, key: key}, vm.matcher(name)
	for _, n := range l.nodes {
		candidates := n.children
		if isAttribute {
			candidates = n.attributes
		}
		for _, candidate := range candidates {
			if match(candidate) {
				found.nodes = append(found.nodes, candidate)
			}
		}
	}
	return found
}

// target returns the one node of a list that is written to, and creates it if the list is empty.
func (l *xmlList) target(vm *VM) *node {
	if len(l.nodes) == 0 && l.owner != nil {
		l.nodes = []*node{l.owner.target(vm).add(&node{kind: elementNode, name: l.key})}
	}
	if len(l.nodes) != 1 {
		panic(vm.NewTypeError("Assignment to lists with more than one item is not supported"))
	}
	return l.nodes[0]
}

func (n *node) clone() *node {
	copied := &node{kind: n.kind, name: n.name, value: n.value}
	for _, a := range n.attributes {
		copied.SetAttribute(a.name, a.value)
	}
	for _, child := range n.children {
		copied.add(child.clone())
	}
	return copied
}

func (n *node) remove() {
	if p := n.parent; p != nil {
		isIt := func(other *node) bool { return other == n }
		p.children, p.attributes = slices.DeleteFunc(p.children, isIt), slices.DeleteFunc(p.attributes, isIt)
	}
}

// xmlWrapper shows a list to a script.
type xmlWrapper struct {
	vm      *VM
	list    *xmlList
	asScope bool // in a filter, where a name that is no child is a variable
}

func (vm *VM) wrapXML(l *xmlList, asScope bool) *goja.Object {
	if vm.prototypes["XML"] == nil {
		p := vm.CreateObject(vm.prototype("Object"))
		_ = p.SetSymbol(goja.SymIterator, func(call goja.FunctionCall) goja.Value {
			each := convertAll(asXML(call.This).nodes, func(n *node) *xmlList { return &xmlList{nodes: []*node{n}} })
			return vm.iterate(goja.FunctionCall{This: vm.Wrap(NewList(each))})
		})
		vm.prototypes["XML"] = p
	}
	o := vm.NewDynamicObject(xmlWrapper{vm, l, asScope})
	_ = o.SetPrototype(vm.prototypes["XML"])
	return o
}

func (w xmlWrapper) Get(key string) goja.Value {
	if i, err := strconv.Atoi(key); err == nil {
		if i < 0 || i >= len(w.list.nodes) {
			return goja.Undefined()
		}
		return w.vm.Wrap(&xmlList{nodes: w.list.nodes[i : i+1]})
	}
	found := w.list.selected(w.vm, key)
	if len(found.nodes) > 0 {
		return w.vm.Wrap(found)
	} else if _, isMethod := methodOf(xmlMethods{}, key); isMethod && (w.asScope || key == "toXMLString") {
		return wrapper{w.vm, xmlMethods{w.list}}.Get(key)
	} else if w.asScope && !strings.HasPrefix(key, "@") {
		return nil
	}
	return w.vm.Wrap(found)
}

func (w xmlWrapper) Set(key string, value goja.Value) bool {
	if name, ok := strings.CutPrefix(key, "@"); ok {
		w.list.target(w.vm).SetAttribute(name, value.String())
		return true
	}
	old := asXML(w.Get(key))
	if old == nil {
		old = &xmlList{owner: w.list.owner, key: w.list.key}
	}
	for _, extra := range old.nodes[min(1, len(old.nodes)):] {
		extra.remove()
	}
	old.nodes = old.nodes[:min(1, len(old.nodes))]
	n := old.target(w.vm)
	if list := asXML(value); list != nil && len(list.nodes) > 0 && list.nodes[0].kind == elementNode && n.parent != nil {
		copies, at := convertAll(list.nodes, (*node).clone), slices.Index(n.parent.children, n)
		for _, copied := range copies {
			copied.parent = n.parent
		}
		n.parent.children = slices.Replace(n.parent.children, at, at+1, copies...)
	} else {
		n.SetTextContent(value.String())
	}
	return true
}

func (w xmlWrapper) Has(key string) bool {
	found := asXML(w.Get(key))
	return found != nil && len(found.nodes) > 0
}

func (w xmlWrapper) Delete(key string) bool {
	if found := asXML(w.Get(key)); found != nil {
		for _, n := range found.nodes {
			n.remove()
		}
	}
	return true
}

func (w xmlWrapper) Keys() []string { return wrapper{w.vm, NewList(w.list.nodes)}.Keys() }

// xmlMethods has the methods of a list. They give JavaScript strings, not Java's.
type xmlMethods struct{ list *xmlList }

func (xmlMethods) JavaClass() string { return "XML" }

// Member gives the filter, and for simple content the methods of a string.
func (m xmlMethods) Member(vm *VM, name string) goja.Value {
	if name == "__filter" {
		return vm.Wrap(func(test goja.Value) *xmlList {
			holds, _ := goja.AssertFunction(test)
			return m.where(func(n *node) bool { return must(holds(nil, vm.wrapXML(&xmlList{nodes: []*node{n}}, true))).ToBoolean() })
		})
	}
	if method, ok := goja.AssertFunction(vm.builtIn("String").Get(name)); ok {
		return vm.Wrap(func(args ...goja.Value) goja.Value { return must(method(m.ToString(vm), args...)) })
	}
	return nil
}

func (m xmlMethods) where(keep func(*node) bool) *xmlList {
	return &xmlList{nodes: slices.DeleteFunc(slices.Clone(m.list.nodes), func(n *node) bool { return !keep(n) })}
}

func (m xmlMethods) ofKind(vm *VM, key string, kind int) *xmlList {
	return xmlMethods{m.list.selected(vm, key)}.where(func(n *node) bool { return n.kind == kind })
}

func (m xmlMethods) Length() int                            { return len(m.list.nodes) }
func (m xmlMethods) ToString(vm *VM) goja.Value             { return vm.ToValue(m.list.String()) }
func (m xmlMethods) ToXMLString(vm *VM) goja.Value          { return vm.ToValue(m.serialize()) }
func (m xmlMethods) ValueOf() *xmlList                      { return m.list }
func (m xmlMethods) Children(vm *VM) *xmlList               { return m.list.selected(vm, "*") }
func (m xmlMethods) Attributes(vm *VM) *xmlList             { return m.list.selected(vm, "@*") }
func (m xmlMethods) Attribute(vm *VM, name string) *xmlList { return m.list.selected(vm, "@"+name) }
func (m xmlMethods) Text(vm *VM) *xmlList                   { return m.ofKind(vm, "*", textNode) }
func (m xmlMethods) Elements(vm *VM, key ...string) *xmlList {
	return m.ofKind(vm, optional(key, "*"), elementNode)
}
func (m xmlMethods) HasSimpleContent() bool  { return m.list.simple() }
func (m xmlMethods) HasComplexContent() bool { return !m.list.simple() }
func (m xmlMethods) HasOwnProperty(vm *VM, key string) bool {
	return len(m.list.selected(vm, key).nodes) > 0
}
func (m xmlMethods) Copy() *xmlList              { return &xmlList{nodes: convertAll(m.list.nodes, (*node).clone)} }
func (m xmlMethods) LocalName(vm *VM) goja.Value { return vm.ToValue(m.list.target(vm).localName()) }
func (m xmlMethods) Namespace(vm *VM) goja.Value { return vm.ToValue(m.list.target(vm).namespace()) }

func (m xmlMethods) Name(vm *VM) goja.Value {
	n := m.list.target(vm)
	return vm.ToValue(strings.TrimPrefix(n.namespace()+"::"+n.localName(), "::"))
}

func (m xmlMethods) Child(vm *VM, key string) goja.Value {
	if _, err := strconv.Atoi(key); err == nil {
		return vm.wrapXML(m.Children(vm), false).Get(key)
	}
	return vm.Wrap(m.list.selected(vm, key))
}

func (m xmlMethods) Parent(vm *VM) any {
	if parent := m.list.target(vm).parent; parent != nil {
		return &xmlList{nodes: []*node{parent}}
	}
	return nil
}

func (m xmlMethods) Descendants(vm *VM, key ...string) *xmlList {
	name, found := optional(key, "*"), &xmlList{}
	for _, n := range m.list.nodes {
		if strings.HasPrefix(name, "@") {
			all := &xmlList{nodes: append([]*node{n}, n.descendants(vm.matcher("*"))...)}
			found.nodes = append(found.nodes, all.selected(vm, name).nodes...)
		} else {
			found.nodes = append(found.nodes, n.descendants(vm.matcher(name))...)
		}
	}
	return found
}

func (m xmlMethods) AppendChild(vm *VM, child goja.Value) *xmlList {
	parent := m.list.target(vm)
	if list := asXML(child); list != nil {
		for _, n := range list.nodes {
			parent.add(n.clone())
		}
	} else {
		parent.add(&node{kind: textNode, value: child.String()})
	}
	return m.list
}

func (m xmlMethods) serialize() string {
	return strings.Join(convertAll(m.list.nodes, func(n *node) string { return n.markup("") }), "\n")
}

var (
	textEscaper      = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	attributeEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", `"`, "&quot;")
)

// markup writes a node with two spaces for each level, as E4X does by default.
func (n *node) markup(indent string) string {
	if n.kind != elementNode {
		return indent + textEscaper.Replace(n.value)
	}
	open := indent + "<" + n.name
	for _, a := range n.attributes {
		open += " " + a.name + `="` + attributeEscaper.Replace(a.value) + `"`
	}
	if len(n.children) == 0 {
		return open + "/>"
	} else if len(n.children) == 1 && n.children[0].kind == textNode {
		return open + ">" + n.children[0].markup("") + "</" + n.name + ">"
	}
	inner := convertAll(n.children, func(child *node) string { return child.markup(indent + "  ") })
	return open + ">\n" + strings.Join(inner, "\n") + "\n" + indent + "</" + n.name + ">"
}
