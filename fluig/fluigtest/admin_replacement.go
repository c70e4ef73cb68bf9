package fluigtest

import (
	"slices"
	"time"
)

func (s *Server) installReplacements() {
	const auth = "username password companyId "
	s.bpmRead("/user-replacements", (*call).listReplacements)
	s.soap("ECMColleagueReplacementService", "http://ws.foundation.ecm.technology.totvs.com/",
		soapOp{name: "createColleagueReplacement", parts: auth + "colleagueReplacement", write: true, handle: saveReplacement(true)},
		soapOp{name: "updateColleagueReplacement", parts: auth + "colleagueReplacement", write: true, handle: saveReplacement(false)},
		soapOp{name: "deleteColleagueReplacement", parts: auth + "colleagueId replacementId", write: true, handle: (*call).deleteReplacement},
		soapOp{name: "getReplacementsOfUser", parts: auth + "colleagueId", handle: replacementsOfUser(false)},
		soapOp{name: "getValidReplacementsOfUser", parts: auth + "colleagueId", handle: replacementsOfUser(true)},
	)
}

func (c *call) listReplacements() error {
	f, orders := &queryFilter[*replacement]{query: c.query}, orderings[*replacement]{}
	for member, code := range map[string]func(*replacement) string{
		"user":           func(r *replacement) string { return r.User },
		"replacedByUser": func(r *replacement) string { return r.Substitute },
	} {
		f.equal(member+"Code", code)
		f.equal(member+"Login", func(r *replacement) string { return c.userByCode(code(r)).Login })
		f.equal(member+"Mail", func(r *replacement) string { return c.assigneeMail(code(r)) })
		f.contains(member+"Name", func(r *replacement) string { return c.assigneeName(code(r)) })
		addUserOrderings(c.Server, orders, member, code)
	}
	f.limit("startAt", func(r *replacement, limit time.Time) bool { return !r.Start.Before(limit) })
	f.limit("endAt", func(r *replacement, limit time.Time) bool { return !r.End.After(limit) })
	return sendMatches(c, c.state.Admin.Replacements, f, orders, func(r *replacement) object {
		view := object{"startAt": bpmDate(r.Start), "endAt": bpmDate(r.End), "replacementJustify": r.Reason, "processIdList": []string{}}
		return c.expansion().members(view, expandables{
			"user":           func(expansion) any { return c.bpmUserView(r.User) },
			"replacedByUser": func(expansion) any { return c.bpmUserView(r.Substitute) },
		})
	})
}

func (c *call) replacementOf(in *xmlNode) *replacement {
	return findFirst(c.state.Admin.Replacements, func(r *replacement) bool {
		return r.User == in.str("colleagueId") && r.Substitute == in.str("replacementId")
	})
}

func (c *call) maySubstitute(in *xmlNode) bool {
	return c.isAdmin(c.user) || c.user.Code == in.str("colleagueId")
}

// saveReplacement overwrites every field on an update, the reason included, and refuses inside a normal reply.
func saveReplacement(create bool) func(*call, *xmlNode) (markup, error) {
	return func(c *call, in *xmlNode) (markup, error) {
		in = in.child("colleagueReplacement")
		start, startOK := parseBPMDate(in.str("validationStartDate"))
		end, endOK := parseBPMDate(in.str("validationFinalDate"))
		saved := replacement{
			User: in.str("colleagueId"), Substitute: in.str("replacementId"), Start: start, End: end,
			GED: in.flag("viewGEDTasks"), Workflow: in.flag("viewWorkflowTasks"),
		}
		substitute := c.userByCode(saved.Substitute)
		switch existing := c.replacementOf(in); {
		case !c.maySubstitute(in):
			return el("result", "NOK Usuário sem permissão."), nil
		case c.userByCode(saved.User) == nil || substitute == nil || substitute.Blocked:
			return el("result", "NOK Usuário ou substituto inválido."), nil
		case !startOK || !endOK || create != (existing == nil):
			return el("result", "NOK Período inválido, ou substituto já cadastrado ou inexistente."), nil
		case create:
			c.state.Admin.Replacements = append(c.state.Admin.Replacements, &saved)
		default:
			*existing = saved
		}
		return el("result", "OK"), nil
	}
}

func (c *call) deleteReplacement(in *xmlNode) (markup, error) {
	existing := c.replacementOf(in)
	if existing == nil || !c.maySubstitute(in) {
		return el("result", "NOK Substituto não encontrado."), nil
	}
	c.state.Admin.Replacements = slices.DeleteFunc(c.state.Admin.Replacements, func(r *replacement) bool { return r == existing })
	return el("result", "OK"), nil
}

// replacementsOfUser answers an empty list with a fault.
func replacementsOfUser(validOnly bool) func(*call, *xmlNode) (markup, error) {
	return func(c *call, in *xmlNode) (markup, error) {
		var items []markup
		for _, r := range c.state.Admin.Replacements {
			if r.User != in.str("colleagueId") || validOnly && (c.now().Before(r.Start) || c.now().After(r.End)) {
				continue
			}
			items = append(items, el("item", el("colleagueId", r.User), el("companyId", companyID), el("replacementId", r.Substitute),
				el("validationFinalDate", r.End.Format(time.RFC3339)), el("validationStartDate", r.Start.Format(time.RFC3339)),
				el("viewGEDTasks", r.GED), el("viewWorkflowTasks", r.Workflow)))
		}
		if items == nil {
			return "", errNullPart()
		}
		return el("result", items), nil
	}
}
