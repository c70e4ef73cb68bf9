package catalog

import (
	"context"
	"iter"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/admin"
	"github.com/go-fluig/go-fluig/internal/op"
)

type userListInput struct {
	Search   string `json:"search,omitempty" help:"Part of a name, login or e-mail"`
	Code     string `json:"userCode,omitempty" help:"Only the user with this code"`
	Role     string `json:"role,omitempty" help:"Only those with this role"`
	Inactive bool   `json:"inactive,omitempty" help:"Include deactivated users"`
	Limit    int    `json:"limit,omitempty" min:"1" help:"Most to return"`
}

type userList = paged[admin.User]

func userColumns() []string { return []string{"login", "code", "fullName", "email", "state"} }

var _ = define(op.Spec{
	Tool: "fluig_user_list", Command: "user list", Toolset: "admin", Exposure: op.Extra,
	Summary: "List or search users, with login and user code",
	Notes:   "Processes and filters know a user by code, which often differs from the login.",
	Example: "fluig user list --env demo\nfluig user list --role gestor --env demo",
	List:    "items", Columns: userColumns(), Spare: []string{"email"},
}, func(ctx context.Context, c *op.Call, in userListInput) (*userList, error) {
	opts := admin.UserListOptions{Pattern: in.Search, Code: in.Code, Role: in.Role, Inactive: in.Inactive}
	return listOf(ctx, c, in.Limit, func(ctx context.Context) iter.Seq2[admin.User, error] { return admin.New(c.Client).Users(ctx, opts) })
})

type loginRef struct {
	Login string `json:"login" arg:"login" help:"The user's login or code"`
}

var _ = define(op.Spec{
	Tool: "fluig_user_get", Command: "user get", Toolset: "admin", Exposure: op.Extra,
	Summary: "Show a user with their groups and roles",
	Example: "fluig user get ana.souza --env demo",
}, func(ctx context.Context, c *op.Call, in loginRef) (admin.User, error) {
	return byLogin(ctx, c, func() (admin.User, error) { return admin.New(c.Client).User(ctx, in.Login) }, &in.Login)
})

type userCreateInput struct {
	Login        string `json:"login" arg:"login" help:"Login of the new user"`
	FirstName    string `json:"firstName" help:"First name"`
	LastName     string `json:"lastName" help:"Last name"`
	Email        string `json:"email" help:"E-mail"`
	Code         string `json:"userCode,omitempty" help:"User code, which can never change; the login if absent"`
	PasswordFile string `json:"passwordFile" path:"read" help:"File whose only line is the first password; on the command line, - is standard input"`
}

var _ = define(op.Spec{
	Tool: "fluig_user_create", Command: "user create", Toolset: "admin", Exposure: op.Extra, Writes: op.ConfirmAlways, Additive: true,
	Summary: "Create a user",
	Notes:   "Fluig never deletes a user, so undoing this only deactivates them. The password comes from a file, never from an argument.",
	Example: "fluig user create bia.lima --first-name Bia --last-name Lima --email bia.lima@ipe.example --password-file - --env demo --dry-run",
}, func(ctx context.Context, c *op.Call, in userCreateInput) (admin.User, error) {
	password, err := firstPassword(c, in.PasswordFile)
	if err != nil {
		return admin.User{}, err
	}
	return admin.New(c.Client).CreateUser(ctx, admin.NewUser{Login: in.Login, Code: in.Code, Password: password,
		Profile: admin.Profile{FirstName: in.FirstName, LastName: in.LastName, Email: in.Email}})
})

// firstPassword leaves standard input unread in a dry run, which sends no password.
func firstPassword(c *op.Call, path string) (string, error) {
	if c.DryRun && c.Shell && path == "-" {
		return "unsent", nil
	}
	text, err := c.ReadText(path)
	password := strings.Trim(text, "\r\n")
	if err == nil && strings.ContainsAny(password, "\r\n") {
		return "", fluig.Errorf(fluig.ErrInvalid, "%s has several lines", path).WithHint("it must hold only the password")
	}
	return password, err
}

type userUpdateInput struct {
	loginRef
	FirstName string `json:"firstName,omitempty" blank:"ok" help:"First name"`
	LastName  string `json:"lastName,omitempty" blank:"ok" help:"Last name"`
	Email     string `json:"email,omitempty" blank:"ok" help:"E-mail"`
}

var _ = define(op.Spec{
	Tool: "fluig_user_update", Command: "user update", Toolset: "admin", Exposure: op.Extra, Writes: op.ConfirmInProduction,
	Summary: "Change a user's name or e-mail, and keep the rest",
	Example: "fluig user update ana.souza --email ana@ipe.example --env demo",
}, func(ctx context.Context, c *op.Call, in userUpdateInput) (admin.User, error) {
	profile := admin.Profile{FirstName: in.FirstName, LastName: in.LastName, Email: in.Email}
	return byLogin(ctx, c, func() (admin.User, error) { return admin.New(c.Client).UpdateUser(ctx, in.Login, profile) }, &in.Login)
})

var _ = define(op.Spec{
	Tool: "fluig_user_activate", Command: "user activate", Toolset: "admin", Exposure: op.Extra, Writes: op.ConfirmInProduction,
	Summary: "Let a deactivated user log in again",
	Example: "fluig user activate andre.simoes --env demo",
}, func(ctx context.Context, c *op.Call, in loginRef) (admin.User, error) {
	return byLogin(ctx, c, func() (admin.User, error) { return admin.New(c.Client).SetUserActive(ctx, in.Login, true) }, &in.Login)
})

var _ = define(op.Spec{
	Tool: "fluig_user_deactivate", Command: "user deactivate", Toolset: "admin", Exposure: op.Extra, Writes: op.ConfirmAlways,
	Summary: "Deactivate a user; Fluig never deletes one",
	Notes:   "It warns of each open task that nobody could then act on: hand those over first. Your own user is refused.",
	Example: "fluig user deactivate cecilia.davila --env demo --yes",
}, func(ctx context.Context, c *op.Call, in loginRef) (admin.User, error) {
	adviseStranded(ctx, c, in.Login)
	return byLogin(ctx, c, func() (admin.User, error) { return admin.New(c.Client).SetUserActive(ctx, in.Login, false) }, &in.Login)
})
