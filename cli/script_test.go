package cli_test

import (
	"errors"
	"flag"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/zalando/go-keyring"

	"github.com/go-fluig/go-fluig/cli"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
)

func TestMain(m *testing.M) {
	keyring.MockInit() // no test reaches the keyring of whoever runs it
	testscript.Main(m, map[string]func(){"fluig": func() { os.Exit(cli.Main()) }})
}

// TestScripts runs testdata/script/*.txtar, each with a home and a demo of its own.
// Besides testscript's commands there are these; ENV is teste unless given:
//
//	status N fluig ARGS...      run a command that must exit with N
//	project [DIR]               copy examples/project here, or to DIR
//	standin [-env ENV] [-version 2.0] [-empty] [-offset N]
//	                            start a stand-in and set ENV's variables
//	inject [-env ENV] [-skip N] [-times N] [-write] KIND [ROUTE]
//	                            arm a fluigtest.Fault; KIND "none" clears them
//	count [-env ENV] logins|refused|requests|writes N
//	                            how many came since the last count of that kind; N may be "any"
//	await writes N              wait until teste has had that many since the last count
//	setfrom NAME FILE           set a variable to a file's content
func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, scriptParams("testdata/script"))
}

func scriptParams(dir string) testscript.Params {
	return testscript.Params{
		Dir: dir, RequireUniqueNames: true,
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, ".home")
			env.Setenv("HOME", home)
			env.Setenv("USERPROFILE", home)
			env.Setenv("FLUIG_STATE_DIR", filepath.Join(home, "state"))
			examples, err := filepath.Abs("../examples")
			if err != nil {
				return err
			}
			env.Setenv("EXAMPLES", examples)
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			env.Values[standInsKey{}] = map[string]*standIn{}
			return os.Mkdir(home, 0o700)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": wantStatus, "project": copyProject, "standin": startStandIn, "inject": injectFault, "count": wantCount,
			"await": awaitWrites, "setfrom": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile(args[1])))
			},
		},
	}
}

func wantStatus(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

func copyProject(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.CopyFS(ts.MkAbs(filepath.Join(append(args, ".")...)), os.DirFS("../examples/project")))
}

type standInsKey struct{}

type standIn struct {
	*fluigtest.Server
	counted map[string]int
}

func standIns(ts *testscript.TestScript) map[string]*standIn {
	return ts.Value(standInsKey{}).(map[string]*standIn)
}

func envFlags() (*flag.FlagSet, *string) {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	return flags, flags.String("env", "teste", "")
}

func startStandIn(ts *testscript.TestScript, _ bool, args []string) {
	flags, env := envFlags()
	version, empty, offset := flags.String("version", "1.8", ""), flags.Bool("empty", false, ""), flags.Int("offset", 0, "")
	ts.Check(flags.Parse(args))
	opts := []fluigtest.Option{fluigtest.WithGeneration(fluigtest.Generation(*version)), fluigtest.WithIDOffset(*offset)}
	if *empty {
		opts = append(opts, fluigtest.WithEmptyCompany())
	}
	server := fluigtest.New(opts...)
	listener := httptest.NewServer(server)
	ts.Defer(func() {
		listener.CloseClientConnections()
		listener.Close()
	})
	standIns(ts)[*env] = &standIn{server, map[string]int{}}
	suffix := strings.TrimSuffix("_"+strings.ToUpper(*env), "_TESTE")
	ts.Setenv("FLUIG_HOST"+suffix, listener.URL)
	ts.Setenv("FLUIG_USER"+suffix, fluigtest.Login)
	ts.Setenv("FLUIG_PASS"+suffix, fluigtest.Password)
}

func injectFault(ts *testscript.TestScript, _ bool, args []string) {
	flags, env := envFlags()
	skip, times, write := flags.Int("skip", 0, ""), flags.Int("times", 1, ""), flags.Bool("write", false, "")
	ts.Check(flags.Parse(args))
	server := standIns(ts)[*env]
	if flags.Arg(0) == "none" {
		server.ClearFaults()
		return
	}
	fault := fluigtest.Fault{Kind: fluigtest.FaultKind(flags.Arg(0)), Route: flags.Arg(1), Skip: *skip, Times: *times}
	if *write {
		fault.Match = func(r fluigtest.Request) bool { return r.Write }
	}
	server.Inject(fault)
}

func wantCount(ts *testscript.TestScript, _ bool, args []string) {
	flags, env := envFlags()
	ts.Check(flags.Parse(args))
	server, kind := standIns(ts)[*env], flags.Arg(0)
	total, known := map[string]int{"logins": server.Logins(), "refused": server.RefusedLogins(),
		"requests": len(server.Requests()), "writes": len(server.Writes())}[kind]
	if got := strconv.Itoa(total - server.counted[kind]); !known || (got != flags.Arg(1) && flags.Arg(1) != "any") {
		ts.Fatalf("%s %s, want %s; all requests: %v", got, kind, flags.Arg(1), server.Requests())
	}
	server.counted[kind] = total
}

func awaitWrites(ts *testscript.TestScript, _ bool, args []string) {
	want, err := strconv.Atoi(args[1])
	ts.Check(err)
	server := standIns(ts)["teste"]
	for start := time.Now(); len(server.Writes()) < server.counted["writes"]+want; time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			ts.Fatalf("the writes never came: %v", server.Writes())
		}
	}
}
