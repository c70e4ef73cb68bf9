package diagram

import "strings"

func (w *definitionWriter) accessRows() {
	for _, item := range w.lists[attachmentAccess] {
		w.element(attachmentAccess.row, func() {
			w.key("processAttachmentSecurityPK", 1, func() { w.text("sequence", item["sequence"]) })
			w.fields(attachmentAccess.fields, item, "sequence")
		})
	}
}

func (w *definitionWriter) propertyValueRows() {
	for _, item := range w.lists[properties] {
		w.element("AdvancedProcessProperties", func() {
			w.key("advancedProcessPropertiesPK", w.version, func() { w.text("propertyId", item["propertyName"]) })
			w.text("propertieValue", item["propertyValue"])
		})
	}
}

func (w *definitionWriter) propertyRows() {
	for _, item := range w.lists[properties] {
		w.element(properties.row, func() {
			w.key("extendedPropertyFieldPK", w.version, func() {
				w.int("stateSequence", 0)
				w.text("propertyName", item["propertyName"])
			})
			w.fields(properties.fields, item, "propertyName")
		})
	}
}

func (w *definitionWriter) descriptorRows() {
	for _, item := range w.lists[descriptors] {
		w.element(descriptors.row, func() {
			w.element("processFormFieldPK", func() {
				w.owner()
				w.text("fieldId", item["fieldId"])
			})
			w.fields(descriptors.fields, item, "fieldId")
		})
	}
}

func (w *definitionWriter) triggerRows() {
	for i, s := range filter(w.states, func(s *Step) bool { return s.typ.timed() || s.typ.code == codeMail }) {
		w.element(inTrigger, func() {
			w.key("processStateTriggerPK", w.version, func() {
				w.int("stateSequence", s.Number)
				w.int("triggerSequence", i)
			})
			switch s.typ.code {
			case codeMail:
				w.int("runType", 1)
				w.int("type", 0)
				w.text("value", mailText(s.settings))
				w.text("frequencia", "01")
			case codeCondition:
				w.int("type", 3)
			default:
				w.int("type", 2)
			}
			w.fields(s.typ.fields().in(inTrigger), s.settings)
		})
	}
}

// mailEscaper changes only what would end the text. Studio writes line ends as they are.
var mailEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func mailText(s settings) string {
	inner := ""
	for _, f := range mailFields {
		inner += "<" + f.xml + ">" + mailEscaper.Replace(s[f.xml]) + "</" + f.xml + ">"
	}
	return "<" + inMail + ">" + inner + "</" + inMail + ">"
}

func (w *definitionWriter) serviceRows() {
	for _, s := range filter(w.states, func(s *Step) bool { return s.typ.code == codeService }) {
		w.element(inService, func() {
			w.owner()
			w.int("version", 1)
			w.int("sequence", s.Number)
			w.fields(serviceFields, s.settings)
		})
	}
}

func (w *definitionWriter) fieldMapRows() {
	for _, s := range w.states {
		for _, item := range s.lists[fieldMaps] {
			w.element(fieldMaps.row, func() {
				w.int("tenantId", 1)
				w.text("processCode", w.ID)
				w.int("stateSequence", s.Number)
				w.int("version", 1)
				w.text("subProcessCode", s.settings["subProcessId"])
				w.fields(fieldMaps.fields, item)
			})
		}
	}
}

func (w *definitionWriter) stepItemRows(kind *listKind) {
	for _, s := range w.states {
		for _, item := range s.lists[kind] {
			w.element(kind.row, func() {
				w.int("id", 0)
				w.int("tenantId", 0)
				w.text("processId", w.ID)
				w.int("processVersion", w.version)
				w.int("stateSequence", s.Number)
				w.fields(kind.fields, item)
			})
		}
	}
}

func (w *definitionWriter) ruleRows() {
	for _, s := range w.states {
		for _, b := range s.branches {
			for _, rule := range b.rules {
				w.element("ConditionProcessAutomaticRules", func() {
					w.int("sequence", s.Number)
					w.text("expressionOrder", b.settings["expressionOrder"])
					w.fields(ruleFields, rule)
				})
			}
		}
	}
}
