package diagram

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// studioStyle is a style that Studio knows by its id.
type studioStyle struct{ id, gradient, line, top, bottom string }

// studioStyles starts with the style of each class.
var studioStyles = []studioStyle{
	{"START-EVENT", "bpmnEventStyle", "336633", "66FF66", "B6FFB6"},
	{"TASK", "bpmnTaskStyle", "191970", "F8FBFE", "D4E7F8"},
	{"INTERMEDIATE-EVENT", "bpmnEventStyle", "999900", "FFFF66", "FFFFB6"},
	{"GATEWAY", "bpmnEventStyle", "000000", "FAFBFC", "FFFFCC"},
	{"END-EVENT", "bpmnEventStyle", "993333", "FF6666", "FFB6B6"},
	{"ANNOTATION", "bpmnTaskStyle", "000000", "FFFFE0", "FFFFE0"},
	{id: "BPMNCLASS-TEXT", line: "333399"},
	{id: "BPMNCLASS-TEXT-67-67-67", line: "434343"},
	{id: "BPMN-SWIM_LANE-NOSTYLE", line: "000000"},
}

var classStyles = [...]string{"START-EVENT", "TASK", "INTERMEDIATE-EVENT", "TASK", "GATEWAY", "END-EVENT", "ANNOTATION"}

var studioIcons = map[int]string{codeUserTask: "task.user", codeService: "task.service", codeMail: "task.mail", 100: "subprocess.normal"}

// studioMarks has the points of the mark inside an event, from its centre.
var studioMarks = map[int][]point{
	codeError:     {{-9, 10}, {-3, -10}, {3, 0}, {11, -10}, {3, 10}, {-3, 0}},
	codeErrorEnd:  {{-11, 13}, {-5, -9}, {1, 3}, {8, -9}, {1, 13}, {-5, 1}},
	codeGoto:      {{-14, -7}, {1, -7}, {1, -14}, {16, 1}, {1, 16}, {1, 9}, {-14, 9}},
	codeLabel:     {{-14, -7}, {1, -7}, {1, -14}, {16, 1}, {1, 16}, {1, 9}, {-14, 9}},
	codeCancelEnd: {{-10, -6}, {-6, -10}, {0, -4}, {6, -10}, {10, -6}, {4, 0}, {10, 6}, {6, 10}, {0, 4}, {-6, 10}, {-10, 6}, {-4, 0}},
	codeTerminate: {{-4, -11}, {4, -11}, {11, -4}, {11, 4}, {4, 11}, {-4, 11}, {-11, 4}, {-11, -4}},
}

const (
	studioFont = "/0/@fonts.1"
	invisible  = ` filled="false" lineVisible="false"`
	chopbox    = `<anchors xsi:type="pi:ChopboxAnchor"%s/>` + "\n"
)

// drawingWriter writes the pi:Diagram. Its parts refer to each other by position.
type drawingWriter struct {
	*Process
	out    strings.Builder
	colors []string
	paths  []string // of the links to the model
	anchor map[*Step]string
	drawn  []*link
	laneID func(number int, pool bool) string
}

func (w *studioWriter) drawing() {
	d := &drawingWriter{Process: w.Process, anchor: map[*Step]string{}, laneID: w.laneID, drawn: filter(w.links, func(l *link) bool { return l.from != nil })}
	d.printf(`<graphicsAlgorithm xsi:type="al:Rectangle" background="%s" foreground="%s" lineWidth="1" transparency="0.0" width="1000" height="1000"/>`+"\n",
		d.color("FFFFFF"), d.color("E3EEF9"))
	outer := filter(w.lanes, func(l *lane) bool { return w.poolAround(l) == 0 })
	for i, l := range outer {
		d.lane(l, fmt.Sprintf("/0/@children.%d", i), point{})
	}
	// An error event is drawn after its task, so that it lies on top.
	shapes := slices.Concat(filter(w.shapes(), func(s *Step) bool { return s.host == nil }), filter(w.Steps, func(s *Step) bool { return s.host != nil }))
	for i, s := range shapes {
		d.shape(s, fmt.Sprintf("/0/@children.%d", len(outer)+i))
	}
	d.styles()
	for i, l := range d.drawn {
		d.connection(l, fmt.Sprintf("/0/@connections.%d", i))
	}
	for _, color := range d.colors {
		d.printf("<colors%s/>\n", rgb(color))
	}
	d.printf(`<fonts name="Arial" size="8"/>` + "\n" + `<fonts name="Arial" size="8" bold="true"/>` + "\n")
	w.printf("  <pi:Diagram%s>\n", attrs{
		"visible", "true", "gridUnit", "10", "diagramTypeId", "BPMNdiagram", "name", w.stem(), "snapToGrid", "true", "version", "0.11.0",
	}.optional("pictogramLinks", strings.Join(d.paths, " ")))
	depth := 2
	for line := range strings.Lines(d.out.String()) {
		if strings.HasPrefix(line, "</") {
			depth--
		}
		w.out.WriteString(strings.Repeat("  ", depth) + line)
		if !strings.Contains(line, "</") && !strings.HasSuffix(line, "/>\n") {
			depth++
		}
	}
	w.printf("  </pi:Diagram>\n")
}

func (d *drawingWriter) printf(format string, args ...any) { fmt.Fprintf(&d.out, format, args...) }

func (d *drawingWriter) color(hex string) string {
	if !slices.Contains(d.colors, hex) {
		d.colors = append(d.colors, hex)
	}
	return "/0/@colors." + strconv.Itoa(slices.Index(d.colors, hex))
}

func rgb(hex string) string {
	n, _ := strconv.ParseUint(hex, 16, 24)
	return fmt.Sprintf(` red="%d" green="%d" blue="%d"`, n>>16, n>>8&0xFF, n&0xFF)
}

func style(id string) string {
	return fmt.Sprintf(` style="/0/@styles.%d"`, slices.IndexFunc(studioStyles, func(s studioStyle) bool { return s.id == id }))
}

func place(b box) string {
	return fmt.Sprintf(` width="%d" height="%d" x="%d" y="%d"`, b.w, b.h, b.x, b.y)
}

func points(offset point, all ...point) string {
	text := ""
	for _, p := range all {
		text += fmt.Sprintf(`<points x="%d" y="%d"/>`, p.x+offset.x, p.y+offset.y)
	}
	return text
}

func figure(element, kind, attributes, inner string) string {
	if inner == "" {
		return fmt.Sprintf(`<%s xsi:type="al:%s" lineWidth="1" transparency="0.0"%s/>`, element, kind, attributes)
	}
	return fmt.Sprintf(`<%s xsi:type="al:%s" lineWidth="1" transparency="0.0"%s>%s</%[1]s>`, element, kind, attributes, inner)
}

func thick(markup string) string { return strings.Replace(markup, `lineWidth="1"`, `lineWidth="3"`, 1) }

// part writes a label or an icon of a shape.
func (d *drawingWriter) part(kind, attributes, inner string) {
	d.printf(`<children visible="true">%s</children>`+"\n", figure("graphicsAlgorithm", kind, attributes, inner))
}

func (d *drawingWriter) label(kind, styleID, text string, b box, more string) {
	d.part(kind, ` filled="false"`+place(b)+style(styleID)+more+attrs{
		"font", studioFont, "horizontalAlignment", "ALIGNMENT_CENTER", "verticalAlignment", "ALIGNMENT_CENTER", "value", text,
	}.String(), "")
}

func (d *drawingWriter) open(path, id, outer string) {
	d.paths = append(d.paths, path+"/@link")
	d.printf(`<children xsi:type="pi:ContainerShape" visible="true" active="true">`+"\n%s\n<link%s/>\n", outer, attrs{"businessObjects", id})
}

func (d *drawingWriter) boxAnchor(figurePath, x, y string) {
	d.printf(`<anchors xsi:type="pi:BoxRelativeAnchor" visible="true" active="true" referencedGraphicsAlgorithm="%s" relativeWidth="%s" relativeHeight="%s">%s</anchors>`+"\n",
		figurePath, x, y, figure("graphicsAlgorithm", "Ellipse", invisible, ""))
}

func (d *drawingWriter) lane(l *lane, path string, origin point) {
	b := box{l.box.x - origin.x, l.box.y - origin.y, l.box.w, l.box.h}
	d.open(path, d.laneID(l.number, l.pool), figure("graphicsAlgorithm", "Rectangle", ` background="`+d.color(l.color)+`"`+place(b)+style("BPMN-SWIM_LANE-NOSTYLE"), ""))
	d.printf(chopbox+chopbox, "", "")
	d.boxAnchor(path+"/@graphicsAlgorithm", "1.0", "0.51")
	for i, inner := range filter(d.lanes, func(o *lane) bool { return d.poolAround(o) == l.number }) {
		d.lane(inner, fmt.Sprintf("%s/@children.%d", path, i), point{l.box.x, l.box.y})
	}
	d.label("Text", "BPMNCLASS-TEXT-67-67-67", l.name, box{0, 0, laneHeader, b.h}, ` angle="270" rotation="270.0"`)
	d.printf("</children>\n")
}

// ends lists the connections of a shape, as attributes of its anchor.
func (d *drawingWriter) ends(s *Step) string {
	var out, in []string
	for i, l := range d.drawn {
		if l.from == s {
			out = append(out, "/0/@connections."+strconv.Itoa(i))
		}
		if l.to == s {
			in = append(in, "/0/@connections."+strconv.Itoa(i))
		}
	}
	return attrs{}.optional("outgoingConnections", strings.Join(out, " ")).optional("incomingConnections", strings.Join(in, " ")).String()
}

func (d *drawingWriter) shape(s *Step, path string) {
	const outer, inner = "graphicsAlgorithm", "graphicsAlgorithmChildren"
	t, b, own := s.typ, s.box, path+"/@graphicsAlgorithm"
	look, whole, round := style(classStyles[t.class]), box{0, 0, b.w, b.h}, ` cornerHeight="5" cornerWidth="5"`
	d.anchor[s] = path + "/@anchors.0"
	switch t.class {
	case classTask:
		d.open(path, s.studioID(), figure(outer, "Rectangle", invisible+place(b), ""))
		d.printf(chopbox, d.ends(s))
		d.boxAnchor(own, "1.0", "0.51")
		d.part("RoundedRectangle", place(whole)+look+round, "")
		d.label("MultiText", "BPMNCLASS-TEXT", s.Name, whole.grow(-textInset), "")
	case classSubprocess:
		d.open(path, s.studioID(), thick(figure(outer, "RoundedRectangle", place(b)+look+round, "")))
		d.boxAnchor(own, "1.0", "0.51")
		d.printf(chopbox, d.ends(s))
		d.anchor[s] = path + "/@anchors.1"
		d.label("MultiText", "BPMNCLASS-TEXT", s.Name, whole.grow(-textInset), "")
	case classNote:
		d.open(path, s.studioID(), figure(outer, "RoundedRectangle", place(b)+look+round, ""))
		d.printf(chopbox, d.ends(s))
		d.boxAnchor(own, "1.0", "0.51")
		d.label("MultiText", "BPMNCLASS-TEXT", s.Name, whole.grow(-textInset), "")
		d.part("Polyline", ` foreground="`+d.color("000000")+`"`, points(point{}, point{20, 0}, point{}, point{0, b.h}, point{20, b.h}))
	case classGateway:
		b.w, b.h = gatewaySize, max(b.h, gatewaySize+lineHeight*(1+len(wrap(s.Name, gatewaySize, fontSize))))
		d.open(path, s.studioID(), figure(outer, "Rectangle", invisible+place(b), figure(inner, "Polygon", ` filled="true"`+place(box{0, 0, gatewaySize, gatewaySize})+look,
			d.gatewayMark(t)+points(point{}, point{0, 30}, point{30, 0}, point{60, 30}, point{30, 60}, point{0, 30}))))
		d.printf(chopbox+chopbox, d.ends(s), "")
		d.boxAnchor(own+"/@"+inner+".0", "0.51", "0.1")
		d.printf(chopbox, "")
		d.boxAnchor(own+"/@"+inner+".0", "0.51", "0.93")
		d.label("MultiText", "BPMNCLASS-TEXT", s.Name, box{0, gatewaySize, gatewaySize, b.h - gatewaySize}, "")
	default:
		disc := figure(inner, "Ellipse", place(whole)+look, "")
		if t.class == classEnd {
			disc = thick(disc)
		}
		d.open(path, s.studioID(), figure(outer, "Ellipse", invisible+place(b), disc))
		d.printf(chopbox, d.ends(s))
		d.boxAnchor(own+"/@"+inner+".0", "1.0", "0.51")
		if mark := studioMarks[t.code]; mark != nil {
			color := d.color(map[bool]string{true: "993333", false: "999900"}[t.class == classEnd])
			d.part("Polygon", attrs{"background", color, "foreground", color, "filled", strconv.FormatBool(t.code != codeError && t.code != codeLabel)}.String(),
				points(whole.center(), mark...))
		}
	}
	if icon := studioIcons[t.code]; icon != "" {
		at := box{5, 5, 16, 16}
		if t.class == classSubprocess {
			at.x, at.y = b.w/2-8, b.h-18
		}
		d.part("Image", place(at)+` id="com.totvs.tds.ecm.designer.`+icon+`" stretchH="false" stretchV="false" proportional="false"`, "")
	}
	d.printf("</children>\n")
}

func (d *drawingWriter) gatewayMark(t *stepType) string {
	const inner = "graphicsAlgorithmChildren"
	line := ` foreground="` + d.color("000000") + `" filled="false"`
	switch t.code {
	case codeInclusive:
		return thick(figure(inner, "Ellipse", line+place(box{15, 15, 30, 30}), ""))
	case codeFork, codeJoin:
		return thick(figure(inner, "Polyline", line, points(point{}, point{15, 30}, point{45, 30}))) +
			thick(figure(inner, "Polyline", line, points(point{}, point{30, 15}, point{30, 45})))
	}
	return ""
}

func (d *drawingWriter) styles() {
	for _, s := range studioStyles {
		if s.gradient == "" {
			d.printf(`<styles id="%s" foreground="%s"/>`+"\n", s.id, d.color(s.line))
			continue
		}
		d.printf(`<styles id="%s" foreground="%s"><renderingStyle><adaptedGradientColoredAreas definedStyleId="%s" gradientType="0">`+
			`<adaptedGradientColoredAreas styleAdaption="0"><gradientColor>`+
			`<start locationType="LOCATION_TYPE_ABSOLUTE_START" locationValue="0"><color%s/></start>`+
			`<end locationType="LOCATION_TYPE_ABSOLUTE_END" locationValue="0"><color%s/></end>`+
			"</gradientColor></adaptedGradientColoredAreas></adaptedGradientColoredAreas></renderingStyle></styles>\n",
			s.id, d.color(s.line), s.gradient, rgb(s.top), rgb(s.bottom))
	}
}

func (d *drawingWriter) connection(l *link, path string) {
	decorate := func(location, more, content string) {
		d.printf(`<connectionDecorators visible="true"%s locationRelative="true" location="%s">%s</connectionDecorators>`+"\n", more, location, content)
	}
	automatic := l.settings["automaticLink"] == "true"
	color := d.color(map[bool]string{true: "009600", false: "000000"}[automatic])
	line := figure("graphicsAlgorithm", "Polyline", ` foreground="`+color+`" filled="false"`, "")
	head := figure("graphicsAlgorithm", "Polygon", attrs{"background", color, "foreground", color, "filled", "true"}.String(),
		points(point{}, point{-10, -5}, point{}, point{-10, 5}, point{-8, 0}))
	if l.fromNote() {
		line, head = strings.Replace(line, `lineWidth="1"`, `lineWidth="2" lineStyle="DOT"`, 1), ""
	}
	d.paths = append(d.paths, path+"/@link")
	d.printf(`<connections xsi:type="pi:FreeFormConnection" visible="true" active="true" start="%s" end="%s">`+"\n%s\n<link%s/>\n",
		d.anchor[l.from], d.anchor[l.to], line, attrs{"businessObjects", l.studioID()})
	decorate("0.5", ` active="true"`, figure("graphicsAlgorithm", "Text",
		style("BPMNCLASS-TEXT")+attrs{"filled", "false", "x", "10", "font", studioFont, "value", l.settings["name"]}.String(), ""))
	decorate("1.0", "", head)
	if l.settings["returnPermited"] == "true" {
		decorate("0.0", "", head)
	}
	for _, bend := range l.bends {
		d.printf(`<bendpoints x="%d" y="%d"/>`+"\n", bend.x, bend.y)
	}
	d.printf("</connections>\n")
}
