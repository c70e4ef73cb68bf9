package adminapi

import (
	"slices"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/route/bpmapi"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/web"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/xmlnode"
)

func installReplacements(s *web.Router) {
	const auth = "username password companyId "
	bpmapi.Read(s, "/user-replacements", listReplacements)
	s.SOAP("ECMColleagueReplacementService", "http://ws.foundation.ecm.technology.totvs.com/",
		web.SOAPOp{Name: "createColleagueReplacement", Parts: auth + "colleagueReplacement", Write: true, Handle: saveReplacement(true)},
		web.SOAPOp{Name: "updateColleagueReplacement", Parts: auth + "colleagueReplacement", Write: true, Handle: saveReplacement(false)},
		web.SOAPOp{Name: "deleteColleagueReplacement", Parts: auth + "colleagueId replacementId", Write: true, Handle: deleteReplacement},
		web.SOAPOp{Name: "getReplacementsOfUser", Parts: auth + "colleagueId", Handle: replacementsOfUser(false)},
		web.SOAPOp{Name: "getValidReplacementsOfUser", Parts: auth + "colleagueId", Handle: replacementsOfUser(true)},
	)
}

func listReplacements(c *web.Call) error {
	f, orders := &web.QueryFilter[*store.Replacement]{Query: c.Query}, web.Orderings[*store.Replacement]{}
	for member, code := range map[string]func(*store.Replacement) string{
		"user":           func(r *store.Replacement) string { return r.User },
		"replacedByUser": func(r *store.Replacement) string { return r.Substitute },
	} {
		f.Equal(member+"Code", code)
		f.Equal(member+"Login", func(r *store.Replacement) string { return c.UserByCode(code(r)).Login })
		f.Equal(member+"Mail", func(r *store.Replacement) string { return c.AssigneeMail(code(r)) })
		f.Contains(member+"Name", func(r *store.Replacement) string { return c.AssigneeName(code(r)) })
		bpmapi.AddUserOrderings(c, orders, member, code)
	}
	f.Limit("startAt", func(r *store.Replacement, limit time.Time) bool { return !r.Start.Before(limit) })
	f.Limit("endAt", func(r *store.Replacement, limit time.Time) bool { return !r.End.After(limit) })
	return web.SendMatches(c, c.Admin.Replacements, f, orders, func(r *store.Replacement) kit.Object {
		view := kit.Object{"startAt": web.Date(r.Start), "endAt": web.Date(r.End), "replacementJustify": r.Reason, "processIdList": []string{}}
		return c.Expansion().Members(view, web.Expandables{
			"user":           func(web.Expansion) any { return bpmapi.UserView(c, r.User) },
			"replacedByUser": func(web.Expansion) any { return bpmapi.UserView(c, r.Substitute) },
		})
	})
}

func replacementOf(c *web.Call, in *xmlnode.Node) *store.Replacement {
	return kit.FindFirst(c.Admin.Replacements, func(r *store.Replacement) bool {
		return r.User == in.Str("colleagueId") && r.Substitute == in.Str("replacementId")
	})
}

func maySubstitute(c *web.Call, in *xmlnode.Node) bool {
	return c.IsAdmin(c.User) || c.User.Code == in.Str("colleagueId")
}

// saveReplacement overwrites every field on an update, the reason included, and refuses inside a normal reply.
func saveReplacement(create bool) func(*web.Call, *xmlnode.Node) (xmlnode.Markup, error) {
	return func(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
		in = in.Child("colleagueReplacement")
		start, startOK := web.ParseDate(in.Str("validationStartDate"))
		end, endOK := web.ParseDate(in.Str("validationFinalDate"))
		saved := store.Replacement{
			User: in.Str("colleagueId"), Substitute: in.Str("replacementId"), Start: start, End: end,
			GED: in.Flag("viewGEDTasks"), Workflow: in.Flag("viewWorkflowTasks"),
		}
		substitute := c.UserByCode(saved.Substitute)
		switch existing := replacementOf(c, in); {
		case !maySubstitute(c, in):
			return xmlnode.El("result", "NOK Usuário sem permissão."), nil
		case c.UserByCode(saved.User) == nil || substitute == nil || substitute.Blocked:
			return xmlnode.El("result", "NOK Usuário ou substituto inválido."), nil
		case !startOK || !endOK || create != (existing == nil):
			return xmlnode.El("result", "NOK Período inválido, ou substituto já cadastrado ou inexistente."), nil
		case create:
			c.Admin.Replacements = append(c.Admin.Replacements, &saved)
		default:
			*existing = saved
		}
		return xmlnode.El("result", "OK"), nil
	}
}

func deleteReplacement(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
	existing := replacementOf(c, in)
	if existing == nil || !maySubstitute(c, in) {
		return xmlnode.El("result", "NOK Substituto não encontrado."), nil
	}
	c.Admin.Replacements = slices.DeleteFunc(c.Admin.Replacements, func(r *store.Replacement) bool { return r == existing })
	return xmlnode.El("result", "OK"), nil
}

// replacementsOfUser answers an empty list with a fault.
func replacementsOfUser(validOnly bool) func(*web.Call, *xmlnode.Node) (xmlnode.Markup, error) {
	return func(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
		var items []xmlnode.Markup
		for _, r := range c.Admin.Replacements {
			if r.User != in.Str("colleagueId") || validOnly && (c.Now().Before(r.Start) || c.Now().After(r.End)) {
				continue
			}
			items = append(items, xmlnode.El("item", xmlnode.El("colleagueId", r.User), xmlnode.El("companyId", store.CompanyID), xmlnode.El("replacementId", r.Substitute),
				xmlnode.El("validationFinalDate", r.End.Format(time.RFC3339)), xmlnode.El("validationStartDate", r.Start.Format(time.RFC3339)),
				xmlnode.El("viewGEDTasks", r.GED), xmlnode.El("viewWorkflowTasks", r.Workflow)))
		}
		if items == nil {
			return "", bpmapi.ErrNullPart()
		}
		return xmlnode.El("result", items), nil
	}
}
