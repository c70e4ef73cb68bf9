package script

import (
	"strconv"

	"github.com/dop251/goja"
)

// newGetValue returns getValue. An unknown key is null.
func newGetValue(r *Runtime) any {
	return func(key string, _ ...any) any {
		switch key {
		case "WKCompany":
			return int64(r.env.Company)
		case "WKUser":
			return r.userCode()
		case "WKUserLocale":
			return "pt_BR"
		case "WKMobile":
			return r.vm.ToValue(false)
		}
		if r.scope.Request != nil {
			return r.requestValue(key, r.scope.Request.Context())
		}
		if r.form != nil {
			return map[string]any{"WKCardId": r.form.card.ID, "WKFormId": strconv.Itoa(r.form.card.FormID)}[key]
		}
		return nil
	}
}

func (r *Runtime) requestValue(key string, c Context) any {
	flag := func(on bool) goja.Value { return r.vm.ToValue(on) }
	switch key {
	case "WKDef":
		return c.Process
	case "WKVersDef":
		return c.Version
	case "WKNumProces":
		return c.Number
	case "WKNumState":
		return c.State
	case "WKNextState":
		return c.NextState
	case "WKCurrentState":
		return c.CurrentState
	case "WKActualThread":
		return c.Thread
	case "WKCurrentMovto":
		return c.Movement
	case "WKCardId":
		return c.CardID
	case "WKFormId":
		return strconv.Itoa(c.FormID)
	case "WKCompletTask":
		return strconv.FormatBool(c.Completing)
	case "WKUserComment":
		return c.Comment
	case "WKReplacement":
		if c.Replacement != "" {
			return c.Replacement
		}
	case "WKManagerMode":
		return flag(c.AsManager)
	case "WKIsTransfer":
		return flag(c.Transfer)
	case "takeTask":
		return flag(c.Taking)
	case "WKIsService":
		if r.at.Event == "beforeCancelProcess" || r.at.Event == "afterCancelProcess" {
			return flag(true) // the stand-in has no portal
		}
	case "WKIdentityCompany":
		return ""
	}
	return nil
}
