package diagram

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// settings holds values as the XML spells them, by the name of the XML field. A field that the XML
// leaves out has no entry.
type settings map[string]string

// absent is the default of a field that Studio leaves out.
const absent = "\x00"

// unit is the type of a field.
type unit int

const (
	unitText unit = iota
	unitFlag
	unitNumber
	unitDuration   // seconds in the XML, minutes in a diagram, and "1h30m" in YAML
	unitMechanism  // with the controller that follows it, an assignment
	unitController // XML inside the XML
)

// The rows of the XML that hold some of the fields of a process or a step.
const (
	inVersion = "ProcessDefinitionVersion"
	inService = "ProcessStateService"
	inTrigger = "ProcessStateTrigger"
	inMail    = "BpmnMessageData"
)

// field is one setting, as each format names it.
type field struct {
	xml     string
	attr    string // in a diagram; empty if a diagram cannot hold it
	key     string // in YAML, with dots for nesting; empty if it goes under "xml"
	unit    unit
	studio  string   // the value when a diagram does not have it
	usual   string   // the value when YAML does not have it, if that is another
	names   []string // what YAML calls the numbers 0, 1, 2...
	counted bool     // its usual value is the item's position in its list
	row     string   // the XML row, if not the owner's own
	help    string
}

type table []field

func (f field) zero() string {
	switch f.unit {
	case unitFlag:
		return "false"
	case unitNumber, unitDuration:
		return "0"
	default:
		return ""
	}
}

// controllerName is the field that configures a mechanism.
func (f field) controllerName() string { return strings.TrimSuffix(f.xml, "Id") + "Configuration" }

func (t table) in(row string) table { return filter(t, func(f field) bool { return f.row == row }) }

func (t table) field(xml string) (field, bool) {
	if i := slices.IndexFunc(t, func(f field) bool { return f.xml == xml }); i >= 0 {
		return t[i], true
	}
	return field{}, false
}

// usual gives the values that YAML leaves out, for the item at that position of a list.
func (t table) usual(position int) settings {
	s := make(settings, len(t))
	for _, f := range t {
		if f.counted {
			s[f.xml] = strconv.Itoa(position + 1)
		} else if value := cmp.Or(f.usual, f.studio); value != absent {
			s[f.xml] = value
		}
	}
	return s
}

func text(xml, attr, key, help string) field {
	return field{xml: xml, attr: attr, key: key, help: help}
}

func flag(xml, attr, key, help string) field {
	return field{xml: xml, attr: attr, key: key, help: help, unit: unitFlag, studio: "false"}
}

func number(xml, attr, key, help string, names ...string) field {
	return field{xml: xml, attr: attr, key: key, help: help, unit: unitNumber, studio: "0", names: names}
}

func duration(xml, attr, key, help string) field {
	return field{xml: xml, attr: attr, key: key, help: help, unit: unitDuration, studio: "0"}
}

func mechanism(xml, attr, key, help string) field {
	return field{xml: xml, attr: attr, key: key, help: help, unit: unitMechanism}
}

func controller(xml, attr string) field {
	return field{xml: xml, attr: attr, unit: unitController, studio: absent}
}

func (f field) or(value string) field      { f.studio = value; return f }
func (f field) usually(value string) field { f.usual = value; return f }
func (f field) within(row string) field    { f.row = row; return f }
func (f field) counting() field            { f.counted = true; return f }

var processFields = table{
	text("instruction", "instruction", "instruction", "Text shown to whoever starts a request"),
	flag("active", "", "active", "Whether requests can be started").or("true"),
	flag("publicProcess", "publicProcess", "public", "Whether the process is public"),
	text("volumeId", "volume", "volume", "Volume that stores the attachments").usually("Default"),
	text("categoryId", "category", "category", "Category in the list of processes"),
	mechanism("managerEngineAllocationId", "managerMechanism", "manager", "Who manages the process"),
	controller("managerEngineAllocationConfiguration", "managerAssignmentController"),
	number("snapshotFrequency", "", "", ""),
	number("baseDay", "", "", ""),
	number("baseMonth", "", "", ""),
	text("periodId", "expedient", "calendar", "Working hours in which deadlines are counted").usually("Default"),
	flag("uniqueCardVersion", "uniquecardversion", "singleCardVersion", "Keep one version of each request's form record"),
	text("keyWord", "", "keywords", "Words by which the process is found"),
	number("complementsLevel", "complementsLevel", "comments.level", "Fluig's code for who may add comments").usually("1"),
	flag("notifyRequisitionerComplements", "notifyRequisitionerComplements", "comments.notifyRequester", "Tell the requester of a comment").usually("true"),
	flag("notifyManagerComplements", "notifyManagerComplements", "comments.notifyManager", "Tell the manager of a comment"),
	duration("deadlineTime", "deadlineTime", "deadline", "Time allowed for a whole request"),
	duration("warningDeadlineTime", "warningTime", "warnBefore", "Warning time for that deadline"),
	flag("notifyAuthorityComplements", "notifyResponsibleComplements", "comments.notifyAssignee", "Tell the assignee of a comment").usually("true"),

	text("versionDescription", "descriptionVersion", "versionNote", "Description of this version").within(inVersion),
	flag("updateAttachmentsVersion", "updateAttachment", "updateAttachments", "Update the version of attachments").within(inVersion),
	flag("controlsAttachmentsSecurity", "controlsAttachmentsSecurity", "secureAttachments", "Apply attachmentAccess").within(inVersion),
	flag("counterSign", "", "", "").within(inVersion),
	number("bpmnVersion", "", "", "").or("2").within(inVersion),
	flag("inheritFormSecurity", "inheritFormSecurity", "inheritFormSecurity", "Inherit the permissions of the form").within(inVersion),
	flag("mobileReady", "mobileReady", "mobile", "Offer the process in the mobile app").within(inVersion),
}

var linkFields = table{
	text("name", "name", "name", "Text on the arrow"),
	text("actionLabel", "atividadeFluxo", "action", "What the user chooses to take this link"),
	flag("returnPermited", "permiteRetorno", "canReturn", "Let a request move back along this link"),
	text("returnLabel", "atividadeRetorno", "returnAction", "What the user chooses to move back"),
	flag("automaticLink", "fluxoAutomatico", "automatic", "Take this link when the deadline passes"),
	flag("defaultLink", "defaultLink", "default", "Make this the default link"),
	number("type", "", "", ""),
	text("expression", "", "", "").or(absent),
	text("movementTitle", "movementTitle", "message.title", "Title shown after the move").or(absent),
	text("movementDescription", "movementDescription", "message.text", "Text shown after the move").or(absent),
	text("movementAccessLinkDescription", "movementAccessLinkDescription", "message.link", "Text of the link to the request").or(absent),
}

var branchFields = table{
	text("condition", "expression", "if", "JavaScript expression; without it the branch is always taken").or(absent),
	mechanism("engineAllocationId", "mechanism", "assign", "Who gets the next task on this branch").or(absent),
	controller("engineAllocationConfiguration", "mecanismoAtribuicaoConfiguracao"),
	number("conditionType", "conditionType", "decideBy", "Which of if and rules counts, when there are both", "if", "rules"),
	number("expressionOrder", "order", "order", "Order of evaluation, if not the position in the list").counting(),
}

var ruleFields = table{
	text("field", "field", "field", "Form field to test"),
	number("operator", "operator", "is", "The comparison",
		"empty", "equal", "different", "greater", "less", "greaterOrEqual", "lessOrEqual", "containing", "notContaining", "notEmpty").usually("1"),
	text("value", "value", "value", "What to compare with").or(absent),
	number("valueType", "valueType", "valueType", "Fluig's code for the type of the value").usually("1"),
	number("ruleOrder", "ruleOrder", "order", "Order of evaluation, if not the position in the list").counting(),
}

// listKind is a list of small items that belongs to a process or a step.
type listKind struct {
	key, help  string // in YAML
	row        string // in the XML
	attr, item string // in a diagram: the attribute, and the class of an item
	fields     table
}

type lists map[*listKind][]settings

const (
	implPackage = "org.eclipse.bpmn2.impl."
	docPackage  = "org.eclipse.bpmn2.documentacional."
)

var (
	processLists = []*listKind{descriptors, properties, attachmentAccess}

	descriptors = &listKind{"descriptors", "Form fields that describe a request in lists", "ProcessFormField", "descriptorFields", implPackage + "BpmnProcessFormField", table{
		text("fieldId", "id", "field", "Form field"),
		text("fieldDescription", "label", "label", "Its title"),
		number("slotId", "", "slot", "Its slot, if not the position in the list").counting(),
	}}
	properties = &listKind{"properties", "Advanced properties, which scripts can read", "ExtendedPropertyField", "extendedFields", implPackage + "ExtendedPropertyImpl", table{
		text("propertyName", "propertyName", "name", "Name of the property"),
		number("propertyType", "propertyType", "type", "Fluig's code for its type"),
		text("propertyDescription", "propertyDescription", "description", "What it is for"),
		text("propertyValue", "propertyValue", "value", "Its value"),
		flag("isDefaultProperty", "isDefaultProperty", "default", "Whether it is a default property"),
	}}
	attachmentAccess = &listKind{"attachmentAccess", "Who may do what with attachments", "ProcessAttachmentSecurity", "processAttachmentSecurity", "org.eclipse.bpmn2.ECMProcessAttachmentSecurityImpl", table{
		number("sequence", "sequence", "order", "Its number, if not the position in the list").counting(),
		mechanism("engineAllocationId", "engineAllocationId", "who", "Who gets the access"),
		controller("engineAllocationConfiguration", "engineAllocationConfiguration"),
		text("accessLevel", "accessLevel", "access", "Fluig's letters for the permissions, such as PR"),
		flag("editionMode", "editionMode", "editing", "Studio's own flag, which a server resets").usually("true"),
	}}
	attachmentRules = &listKind{"attachments", "Attachments that the step requires", "ProcessAttachmentRules", "attachmentRules", docPackage + "BpmnProcessAttachmentRules", table{
		number("operator", "operator", "count", "How the number of attachments compares with amount",
			"none", "exactly", "moreThan", "atLeast", "lessThan", "atMost", "any").usually("3"),
		text("amount", "amount", "amount", "Number of attachments").usually("1"),
		text("name", "name", "name", "Name that they must have"),
		text("message", "message", "message", "What the user is told when the rule fails"),
	}}
	appSettings = &listKind{"app", "What the mobile approval app shows", "ProcessAppConfiguration", "appsConfiguration", docPackage + "BpmnProcessAppConfiguration", table{
		text("appKey", "", "app", "The app").usually("approval"),
		text("appField", "appField", "field", "title, description, highlight, approve or reject"),
		text("description", "description", "value", "Its text; for approve and reject, a state number"),
	}}
	fieldMaps = &listKind{"fields", "Form fields that are copied to or from the subprocess", "SubProcessFieldRelationship", "formMaps", implPackage + "BpmnProcessFormMap", table{
		text("processField", "processField", "parent", "Field of this process"),
		text("subProcessField", "subProcessField", "child", "Field of the subprocess"),
		number("mapFlow", "mapFlow", "copy", "Direction of the copy", "toParent", "both", "toChild").usually("2"),
	}}
)
