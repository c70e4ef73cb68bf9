package server

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/internal/base/lazy"
)

// Download is a package that a launcher such as npx fetches when the server starts.
type Download struct {
	Package string
	Origin  string // where it comes from
	Pinned  bool   // it names one exact version
}

type launcher struct {
	words  []string // the program, then its subcommand if it needs one
	origin string
}

func launchers() []launcher {
	const npm, pypi, image = "the npm registry", "PyPI", "a container registry"
	return []launcher{
		{[]string{"npx"}, npm}, {[]string{"bunx"}, npm}, {[]string{"pnpx"}, npm},
		{[]string{"npm", "exec"}, npm}, {[]string{"npm", "x"}, npm}, {[]string{"bun", "x"}, npm},
		{[]string{"pnpm", "dlx"}, npm}, {[]string{"yarn", "dlx"}, npm}, {[]string{"deno", "run"}, "npm, JSR or the web"},
		{[]string{"uvx"}, pypi}, {[]string{"uv", "tool", "run"}, pypi}, {[]string{"uv", "run"}, pypi}, {[]string{"pipx", "run"}, pypi},
		{[]string{"docker", "run"}, image}, {[]string{"podman", "run"}, image},
		{[]string{"go", "run"}, "the Go module proxy"},
	}
}

var (
	pinned  = lazy.Regexp(`.(@v?\d+\.\d+\.\d+([-+][\w.-]+)?|==\d[\w.]*|@sha256:[0-9a-f]{64}|[@#][0-9a-f]{40})$`)
	urlHost = lazy.Regexp(`[A-Za-z]://(?:[^/?#\s]*@)?(\[[^\]\s]+\]|[^/:?#\s"',;]+)`)
)

// Program is the name of an executable without its directory, letter case or Windows extension.
func Program(command string) string {
	name := strings.ToLower(path.Base(strings.ReplaceAll(command, `\`, "/")))
	if extension := path.Ext(name); slices.Contains([]string{".exe", ".cmd", ".bat", ".ps1"}, extension) {
		return strings.TrimSuffix(name, extension)
	}
	return name
}

// words splits the arguments further, to see into `sh -c "npx ..."` and `--flag=value`.
func words(d Definition) []string {
	all := []string{d.Command}
	for _, arg := range d.Args {
		for _, word := range strings.FieldsFunc(arg, func(r rune) bool { return strings.ContainsRune(" \t\n\"';&|", r) }) {
			if flag, value, found := strings.Cut(word, "="); found && strings.HasPrefix(flag, "-") {
				all = append(all, flag, value)
			} else {
				all = append(all, word)
			}
		}
	}
	return all
}

// Downloads returns what starting d would fetch.
func Downloads(d Definition) []Download {
	var found []Download
	all := words(d)
	for i, word := range all {
		for _, l := range launchers() {
			if end := i + len(l.words); Program(word) == l.words[0] && end <= len(all) && slices.Equal(all[i+1:end], l.words[1:]) {
				found = append(found, l.downloads(all[end:], d.Env)...)
			}
		}
	}
	return found
}

func (l launcher) downloads(args []string, env map[string]string) []Download {
	origin := l.origin
	for _, name := range []string{"npm_config_registry", "NPM_CONFIG_REGISTRY", "UV_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX", "PIP_INDEX_URL", "GOPROXY"} {
		if env[name] != "" {
			origin = env[name]
		}
	}
	var packages []string
	named := false
	for ; len(args) > 1 && strings.HasPrefix(args[0], "-"); args = args[1:] {
		switch flag := args[0]; {
		case flag == "--package" || flag == "--from" || flag == "--spec" || flag == "-p" && strings.Contains(l.origin, "npm"):
			packages, named, args = append(packages, args[1]), true, args[1:]
		case flag == "--with":
			packages, args = append(packages, args[1]), args[1:]
		case slices.Contains([]string{"--registry", "--index", "--index-url", "--default-index"}, flag):
			origin, args = args[1], args[1:]
		case slices.Contains(strings.Fields("-e --env --env-file -v --volume --mount -p --python --name --network -w -u --user --entrypoint --platform --directory"), flag):
			args = args[1:]
		}
	}
	if !named {
		packages = append(packages, append(slices.Clip(args), "a package")[0])
	}
	var found []Download
	for _, name := range packages {
		download := Download{name, origin, pinned().MatchString(name)}
		if strings.Contains(name, "://") || strings.HasPrefix(name, "github:") {
			download.Origin = "that address"
		}
		found = append(found, download)
	}
	return found
}

// Hosts returns the hosts of every URL in d, in lower case and sorted.
func Hosts(d Definition) []string {
	var hosts []string
	for _, text := range Texts(d) {
		for _, match := range urlHost().FindAllStringSubmatch(text, -1) {
			hosts = append(hosts, strings.ToLower(strings.Trim(match[1], "[].")))
		}
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

// SensitivePaths returns the paths given to d that hold credentials, or all of a home or a disk.
// private lists further folders that hold credentials.
func SensitivePaths(d Definition, home string, private ...string) []string {
	var found []string
	candidates := Texts(Definition{Args: d.Args, Dir: d.Dir, Env: d.Env})
	for _, text := range slices.Concat(candidates, words(Definition{Args: d.Args})) {
		// Container mounts and --flag=value put a path beside other text.
		for _, part := range strings.FieldsFunc(text, func(r rune) bool { return r == '=' || r == ',' }) {
			if source, _, isMount := strings.Cut(part, ":/"); isMount && (len(source) > 1 || source == "/" || source == "~") {
				part = source
			}
			if isSensitive(part, home, private) && !slices.ContainsFunc(found, func(seen string) bool { return strings.Contains(seen, part) && len(part) > 3 || seen == part }) {
				found = append(found, part)
			}
		}
	}
	return found
}

func isSensitive(name, home string, private []string) bool {
	slashed := func(text string) string { return strings.ToLower(strings.ReplaceAll(text, `\`, "/")) }
	home = slashed(filepath.Clean(home))
	roaming, local := home+"/appdata/roaming", home+"/appdata/local"
	name = strings.NewReplacer("${home}", home, "${userprofile}", home, "%userprofile%", home, "$home", home,
		"%appdata%", roaming, "${appdata}", roaming, "%localappdata%", local, "${localappdata}", local).Replace(slashed(name))
	if name == "~" || strings.HasPrefix(name, "~/") {
		name = home + name[1:]
	}
	isDrive := len(name) == 3 && name[1:] == ":/"
	name = path.Clean(name)
	holds := func(dir, inner string) bool { return strings.HasPrefix(inner+"/", dir+"/") }
	overlaps := func(dir string) bool {
		return holds(name, path.Clean(slashed(dir))) || holds(path.Clean(slashed(dir)), name)
	}
	if isDrive || name == "/" || holds(name, roaming) || holds("/etc", name) ||
		slices.ContainsFunc(append([]string{local + "/fluig", home + "/.config/fluig"}, private...), overlaps) {
		return true
	}
	stores := strings.Fields(".ssh .aws .azure .gnupg .kube .docker .netrc .npmrc .pgpass .git-credentials .password-store keychains docker.sock")
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return slices.Contains(stores, part) || strings.HasPrefix(part, ".env.") || slices.Contains([]string{".env", ".pem", ".pfx", ".p12"}, path.Ext(part))
	})
}
