package check

import (
	"slices"
	"strings"

	"github.com/dop251/goja/ast"

	"github.com/go-fluig/go-fluig/internal/js"
)

// What Fluig offers to scripts, from the vendor's reference and from public projects.
var (
	datasetEvents = []string{"createDataset", "onSync", "defineStructure", "onMobileSync"}
	formEvents    = []string{"beforeProcessing", "displayFields", "enableFields", "inputFields", "validateForm", "afterSaveNew", "afterProcessing"}
	processEvents = []string{
		"beforeStateEntry", "afterStateEntry", "beforeStateLeave", "afterStateLeave", "beforeTaskCreate", "afterTaskCreate",
		"beforeTaskSave", "afterTaskSave", "beforeTaskComplete", "afterTaskComplete", "afterProcessCreate", "afterProcessFinish",
		"subProcessCreated", "beforeCancelProcess", "afterCancelProcess", "validateAvailableStates", "calculateAgreement",
		"checkComplementsPermission", "onNotify", "beforeSendData", "afterReleaseVersion",
	}
	// stateEvents end in the number of their state.
	stateEvents = []string{"servicetask", "scripttask", "businessruletask", "intermediateconditional", "startconditional"}

	hAPIMembers = []string{
		"getCardValue", "setCardValue", "getCardData", "listAttachments", "setTaskComments", "getChildrenIndexes", "setDueDate",
		"getActualThread", "addCardChild", "startProcess", "setAutomaticDecision", "publishWorkflowAttachment", "getAdvancedProperty",
		"calculateDeadLineHours", "calculateDeadLineTime", "attachDocument", "removeCardChild", "getParentInstance",
		"getChildrenInstances", "createAdHocTasks", "getChildrenFromTable", "getActiveStates", "getUserTaskLink",
		"getAvailableStatesDetail", "setColleagueReplacement", "transferTask",
	}
	formMembers = []string{
		"getValue", "setValue", "getChildrenIndexes", "getChildrenFromTable", "getFormMode", "setEnabled", "getEnabled",
		"setEnhancedSecurityHiddenInputs", "setVisibleById", "setVisible", "isVisibleById", "isVisible", "setShowDisabledFields",
		"setHidePrintLink", "isHidePrintLink", "setHideDeleteButton", "isHideDeleteButton", "setHideAddButton", "isHideAddButton",
		"getMobile", "getDocumentId", "getCompanyId", "getVersion", "getCardIndex", "getCardData",
	}
	objectMembers = []string{"toString", "getClass", "hashCode", "equals"}

	// The keys of getValue, by the Java type of their values.
	stringKeys  = []string{"WKUser", "WKCompletTask", "WKDef", "WKFormId", "WKReplacement", "WKUserComment", "WKUserLocale", "WKIdentityCompany"}
	stateKeys   = []string{"WKNumState", "WKNextState", "WKCurrentState"}
	integerKeys = slices.Concat(stateKeys, []string{"WKNumProces", "WKCompany", "WKVersDef", "WKCardId", "WKActualThread"})
	valueKeys   = slices.Concat(stringKeys, integerKeys, []string{"WKManagerMode", "WKIsTransfer", "WKMobile", "WKCurrentMovto", "WKIsService", "takeTask", "WDNrDocto"})

	globalFunctions = strings.Fields(js.Runtime + `
		getValue getDatasetValues addColumn setKey addIndex importClass importPackage JavaImporter JavaAdapter getClass print println
		Array Boolean Date Error EvalError Function InternalError Iterator Map Number Object Promise RangeError ReferenceError RegExp Set
		String Symbol SyntaxError TypeError URIError WeakMap WeakSet BigInt XML XMLList Namespace QName isXMLName
		decodeURI decodeURIComponent encodeURI encodeURIComponent escape unescape eval uneval isFinite isNaN parseFloat parseInt`)
)

// eventsOf lists the events that have a fixed name.
func eventsOf(kind Kind) []string {
	switch kind {
	case Form:
		return formEvents
	case Process:
		return processEvents
	default:
		return nil
	}
}

// isEntry reports whether the server itself calls the function of that name.
func (u *unit) isEntry(name string) bool {
	switch u.Kind {
	case Dataset:
		return slices.Contains(datasetEvents, name)
	case Mechanism:
		return name == "resolve"
	case Event:
		return name == u.ID
	default:
		prefix := strings.TrimRight(name, "0123456789")
		return slices.Contains(eventsOf(u.Kind), name) || u.Kind == Process && prefix != name && slices.Contains(stateEvents, prefix)
	}
}

// object names the part of Fluig's API that e is: "hAPI", "form" or "".
func (s *script) object(e ast.Expression) string {
	if s.isServers(e, "hAPI") {
		return "hAPI"
	}
	if s.unit.Kind != Form {
		return ""
	}
	function, position, isParameter := s.parameter(e)
	if isParameter && (nameOf(e) == "form" || position == 0 && slices.Contains(formEvents, function)) || s.isServers(e, "form") {
		return "form"
	}
	return ""
}

// method names the call of Fluig's API that c is, as in "hAPI.getCardValue", or returns "".
func (s *script) method(c call) string {
	switch object := s.object(c.object); {
	case object != "":
		return object + "." + c.name
	case s.isServers(c.object, "DatasetFactory"), s.isServers(c.object, "ServiceManager"):
		return nameOf(c.object) + "." + c.name
	}
	return ""
}

// methodOf is [script.method] for any expression.
func (v value) methodOf() string {
	c, _ := callOf(v.e)
	return v.method(c)
}

// key returns K if e is getValue("K").
func (s *script) key(e ast.Node) string {
	if c, _ := callOf(e); len(c.args) == 1 && s.callsGlobal(e, "getValue") {
		text, _ := s.text(c.args[0])
		return text
	}
	return ""
}
