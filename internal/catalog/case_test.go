package catalog_test

import (
	"encoding/json"
	"maps"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/catalog"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
	"github.com/go-fluig/go-fluig/internal/op"
)

// opCase is one call that works on a fresh stand-in. Every operation needs one
// under its tool name; "TOOL/name" adds others. A write must really write.
type opCase struct {
	Args    op.Args           // as an agent gives them, without env and confirm
	Flags   []string          // added on the command line only
	Files   map[string]string // put in the sandbox
	Project bool              // the sandbox starts as a copy of examples/project
	Offline bool              // the call names no environment, though it could
	Server  []fluigtest.Option
	// Setup prepares the server, and may add to args. It also sets w.Mask and
	// w.AnyOrder for what changes from run to run.
	Setup func(t *testing.T, w *shell.World, args op.Args)
	// ReadsOnly marks a call of a write operation that only reads.
	ReadsOnly bool
	// Endless says which test covers an operation that runs until it is interrupted.
	Endless string
}

func inAnyOrder(_ *testing.T, w *shell.World, _ op.Args) { w.AnyOrder = true }

// Thousands of short-lived stand-ins would keep the collector busy.
func init() { debug.SetGCPercent(600) }

var allCases = map[string]opCase{}

// cases adds cases: var _ = cases(map[string]opCase{...}).
func cases(more map[string]opCase) bool {
	maps.Copy(allCases, more)
	return true
}

// trial is a case, set up in a world of its own.
type trial struct {
	*shell.World
	opCase
	t      *testing.T
	op     *op.Op
	args   op.Args
	before string // the server's data after the set-up
	sent   int    // requests of the set-up
}

// eachCase runs test in parallel on the cases that keep accepts.
func eachCase(t *testing.T, keep func(*op.Op, opCase) bool, test func(t *testing.T, name string)) {
	t.Parallel()
	for _, name := range slices.Sorted(maps.Keys(allCases)) {
		if o := opOf(name); o != nil && allCases[name].Endless == "" && keep(o, allCases[name]) {
			t.Run(strings.TrimPrefix(name, "fluig_"), func(t *testing.T) {
				t.Parallel()
				test(t, name)
			})
		}
	}
}

func anyCase(*op.Op, opCase) bool       { return true }
func writeCase(o *op.Op, c opCase) bool { return o.Writes != "" && !c.ReadsOnly }

func opOf(name string) *op.Op {
	tool, _, _ := strings.Cut(name, "/")
	return catalog.Tool(tool)
}

func start(t *testing.T, name string) *trial {
	t.Helper()
	c := allCases[name]
	x := &trial{World: shell.Start(t, c.Server...), opCase: c, t: t, op: opOf(name), args: op.Args{}}
	maps.Copy(x.args, c.Args)
	if c.Project {
		testkit.NoError(t, os.CopyFS(x.Dir, os.DirFS("../../examples/project")))
	}
	for name, content := range c.Files {
		x.WriteFile(name, content)
	}
	if c.Setup != nil {
		c.Setup(t, x.World, x.args)
	}
	x.Forget()
	x.before, x.sent = x.server().Snapshot(), len(x.server().Requests())
	return x
}

func (x *trial) server() *fluigtest.Server { return x.Kit.Server }

func (x *trial) requests() []fluigtest.Request { return x.server().Requests()[x.sent:] }

func (x *trial) writes() (writes []string) {
	for _, r := range x.requests() {
		if r.Write {
			writes = append(writes, x.Masked(r.String()))
		}
	}
	slices.Sort(writes)
	return writes
}

// arguments are the case's own, with env and the switches named.
func (x *trial) arguments(env string, switches ...string) op.Args {
	all := maps.Clone(x.args)
	if x.op.Env != op.EnvNone && !x.Offline {
		all["env"] = env
	}
	for _, name := range switches {
		all[name] = true
	}
	data, err := json.Marshal(all)
	testkit.NoError(x.t, err)
	args, err := op.ParseArgs(data)
	testkit.NoError(x.t, err)
	return args
}

// confirmed returns the arguments that make the call happen.
func (x *trial) confirmed() op.Args {
	if writeCase(x.op, x.opCase) {
		return x.arguments("teste", "confirm")
	}
	return x.arguments("teste")
}

func (x *trial) commandLine(args op.Args, flags ...string) []string {
	flags = slices.Concat(flags, x.Flags)
	ownFormat := slices.Contains(flags, "--format")
	for _, f := range x.op.Fields() {
		ownFormat = ownFormat || f.Flag == "format"
		if text, given := args[f.Name].(string); given && f.Flag == "" && f.Arg == "" && f.File != "" {
			x.WriteFile(f.Name+".txt", text)
			flags = append(flags, "--"+f.File, f.Name+".txt")
		}
	}
	if !ownFormat {
		flags = append(flags, "--format", "json")
	}
	return slices.Insert(x.op.CommandLine(args), len(strings.Fields(x.op.Command)), flags...)
}

func (x *trial) forAgent(args op.Args) op.Args {
	for _, f := range x.op.Fields() {
		if f.ShellOnly {
			delete(args, f.Name)
		}
	}
	return args
}

func (x *trial) call(args op.Args, flags ...string) shell.Reply {
	x.t.Helper()
	return x.Agent(append([]string{"--toolsets", x.op.Toolset}, flags...)...).Call(x.op.Tool, x.forAgent(args))
}

func (x *trial) isTool() bool { return x.op.Exposure != op.ShellOnly }
