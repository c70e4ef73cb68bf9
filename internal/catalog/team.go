package catalog

import (
	"context"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/admin"
	"github.com/go-fluig/go-fluig/internal/op"
	"github.com/go-fluig/go-fluig/internal/studio"
	"github.com/go-fluig/go-fluig/internal/studio/check"
)

// teamNoun declares the operations of groups or of roles, which are alike.
type teamNoun struct {
	noun, example string
	teams         func(*admin.Service) admin.Teams
}

var (
	_ = teamNoun{"group", "Compras", (*admin.Service).Groups}.defineAll()
	_ = teamNoun{"role", "comprador", (*admin.Service).Roles}.defineAll()
)

func (n teamNoun) defineAll() []*op.Op {
	return []*op.Op{
		define(n.spec("list", "List the NOUNs", "", op.Spec{List: "items", Columns: []string{"code", "description"}}), n.list),
		define(n.spec("members", "List a NOUN's users, deactivated ones included", " "+n.example, op.Spec{List: "items", Columns: userColumns(), Spare: []string{"email"}}), n.members),
		define(n.spec("create", "Create a NOUN", ` auditoria --description "Auditoria interna"`,
			op.Spec{Writes: op.ConfirmInProduction, Additive: true}), n.create),
		define(n.spec("update", "Change a NOUN's description", " "+n.example+" --description Suprimentos", op.Spec{Writes: op.ConfirmInProduction}), n.update),
		define(n.spec("delete", "Delete a NOUN, and return its members", " "+n.example+" --dry-run",
			op.Spec{Writes: op.ConfirmAlways, Notes: "It warns of the processes and scripts that name it. Tasks in its pool will have nobody to take them."}), n.delete),
		define(n.spec("add", "Put users in a NOUN", " "+n.example+" cecilia.davila joao.araujo",
			op.Spec{Writes: op.ConfirmInProduction, Additive: true, OwnDryRun: true}), n.setMembers(admin.Teams.AddMember)),
		define(n.spec("remove", "Take users out of a NOUN", " "+n.example+" ana.souza",
			op.Spec{Writes: op.ConfirmInProduction, OwnDryRun: true}), n.setMembers(admin.Teams.RemoveMember)),
	}
}

func (n teamNoun) spec(verb, summary, arguments string, spec op.Spec) op.Spec {
	spec.Tool, spec.Command, spec.Toolset, spec.Exposure = "fluig_"+n.noun+"_"+verb, n.noun+" "+verb, "admin", op.Extra
	spec.Summary, spec.Example = strings.Replace(summary, "NOUN", n.noun, 1), "fluig "+spec.Command+arguments+" --env demo"
	return spec
}

func (n teamNoun) of(client *fluig.Client) admin.Teams { return n.teams(admin.New(client)) }

func (n teamNoun) list(ctx context.Context, c *op.Call, _ noInput) (*paged[admin.Team], error) {
	return listOf(ctx, c, 0, n.of(c.Client).List)
}

type teamRef struct {
	Code string `json:"code" arg:"code" help:"Its code, as the list shows it"`
}

func (n teamNoun) members(ctx context.Context, c *op.Call, in teamRef) (userList, error) {
	users, err := n.of(c.Client).Members(ctx, in.Code)
	return userList{Items: append([]admin.User{}, users...)}, err
}

type teamCreateInput struct {
	Code        string `json:"code" arg:"code" help:"Code, by which processes will name it"`
	Description string `json:"description,omitempty" blank:"ok" help:"The code if absent"`
}

func (n teamNoun) create(ctx context.Context, c *op.Call, in teamCreateInput) (admin.Team, error) {
	return n.of(c.Client).Create(ctx, in.Code, in.Description)
}

type teamUpdateInput struct {
	teamRef
	Description string `json:"description" help:"New description"`
}

func (n teamNoun) update(ctx context.Context, c *op.Call, in teamUpdateInput) (admin.Team, error) {
	return n.of(c.Client).SetDescription(ctx, in.Code, in.Description)
}

func (n teamNoun) delete(ctx context.Context, c *op.Call, in teamRef) (deletionOf[admin.DeletedTeam], error) {
	c.Advise(func() []string {
		return studio.NewServer(c.Client).AdviseDelete(withProgress(ctx, c), in.Code, check.Kind(n.noun))
	})
	return deleted(n.of(c.Client).Delete(ctx, in.Code))
}

type membersInput struct {
	teamRef
	Logins []string `json:"logins" arg:"login" help:"Logins or user codes"`
}

type membersResult struct {
	Code      string   `json:"code"`
	Changed   []string `json:"changed"`
	Unchanged []string `json:"unchanged"` // they already were as asked
}

type memberWrite func(teams admin.Teams, ctx context.Context, code, login string) (bool, error)

// setMembers checks every login before it writes the first.
func (n teamNoun) setMembers(write memberWrite) func(context.Context, *op.Call, membersInput) (membersResult, error) {
	return func(ctx context.Context, c *op.Call, in membersInput) (membersResult, error) {
		result := membersResult{in.Code, []string{}, []string{}}
		for _, login := range in.Logins {
			plan, err := byLogin(ctx, c, func() (*op.Plan, error) {
				return op.Preview(c.Client, func(client *fluig.Client) error {
					_, err := write(n.of(client), ctx, in.Code, login)
					return err
				})
			}, &login)
			switch {
			case err != nil:
				return result, err
			case plan == nil:
				result.Unchanged = append(result.Unchanged, login)
			default:
				result.Changed = append(result.Changed, login)
			}
		}
		for i := 0; i < len(result.Changed) && !c.DryRun; i++ {
			if _, err := write(n.of(c.Client), ctx, in.Code, result.Changed[i]); err != nil && i == 0 {
				return result, err
			} else if err != nil {
				return result, fluig.Errorf(fluig.ErrPartial, "it was done for %s, and stopped at %s: %w", strings.Join(result.Changed[:i], ", "), result.Changed[i], err)
			}
		}
		return result, nil
	}
}
