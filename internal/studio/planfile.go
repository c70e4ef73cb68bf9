package studio

import (
	"encoding/json"
	"slices"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

const planVersion = 1

// Request holds the paths and options of a deploy. A saved plan stores it, so that the same plan can be made again.
type Request struct {
	Paths        []string `json:"paths,omitempty"` // in the project; with From, names on that server
	From         string   `json:"from,omitempty"`
	FluigVersion string   `json:"fluigVersion,omitempty"`
	Encoding     string   `json:"encoding,omitempty"`
	Strict       bool     `json:"strict,omitempty"`
	Baseline     string   `json:"baseline,omitempty"`
	DeployOptions
}

// Open opens the project that the request names, as it is for an environment. env may be blank.
func (r Request) Open(files Files, env string, getenv func(string) string) (*Project, error) {
	if r.FluigVersion != "" && !slices.Contains([]string{"1.6", "1.7", "1.8", "2.0"}, r.FluigVersion) {
		return nil, fluig.Errorf(fluig.ErrInvalid, "the Fluig version is %q, and must be 1.6, 1.7, 1.8 or 2.0", r.FluigVersion)
	}
	return Open(files, Options{
		Paths: r.Paths, Encoding: r.Encoding, ScriptsOnly: r.ScriptsOnly, Env: env, Getenv: getenv,
		FluigVersion: r.FluigVersion, Strict: r.Strict, Baseline: r.Baseline,
	})
}

// SavedPlan is a plan as it was reviewed. It holds hashes and no content, so it is safe to keep as a CI artifact.
type SavedPlan struct {
	Version int         `json:"fluigPlan"`
	Env     string      `json:"env"`
	Host    string      `json:"host"`
	Request Request     `json:"request"`
	Steps   []savedStep `json:"steps"`
}

type savedStep struct {
	Ref
	Action Action `json:"action"`
	Note   string `json:"note,omitempty"`
	Source string `json:"source"`
	Target string `json:"target,omitempty"`

	Storage string `json:"storage,omitempty"`
}

// SavePlan returns the file that [ParsePlan] reads.
func SavePlan(p *Plan, request Request) ([]byte, error) {
	data, err := json.MarshalIndent(SavedPlan{planVersion, p.Target, p.server.client.Config().Host, request, p.savedSteps()}, "", "  ")
	return append(data, '\n'), err
}

func (p *Plan) savedSteps() []savedStep {
	steps := make([]savedStep, len(p.Steps))
	for i, s := range p.Steps {
		steps[i] = savedStep{Ref: s.Ref, Action: s.Action, Note: s.Note, Target: s.pair.target.fingerprint()}
		if s.Action != Delete {
			steps[i].Source = s.pair.source.fingerprint()
		}
		if s.Storage == layout.StorageShared { // older plans name no storage, and mean the other one
			steps[i].Storage = s.Storage
		}
	}
	return steps
}

// ParsePlan reads a saved plan, and refuses one that was made for another server than target.
func ParsePlan(file, text string, target *Server) (*SavedPlan, error) {
	var saved SavedPlan
	err := json.Unmarshal([]byte(text), &saved)
	switch host := target.client.Config().Host; {
	case saved.Version > planVersion:
		return nil, fluig.Errorf(fluig.ErrInvalid, "%s was saved by a newer fluig", file).WithHint("update fluig, or make the plan again")
	case err != nil || saved.Version != planVersion:
		return nil, fluig.Errorf(fluig.ErrInvalid, "%s is not a saved plan", file).WithHint("make one with %s", hint.Arg("plan-out FILE"))
	case saved.Env != target.env || saved.Host != host:
		return nil, fluig.Errorf(fluig.ErrConflict, "%s is a plan for %s at %s, not for %s at %s", file, saved.Env, saved.Host, target.env, host)
	}
	return &saved, nil
}

// Verify refuses a fresh plan that is not exactly the one reviewed.
func (s *SavedPlan) Verify(fresh *Plan) error {
	type key struct {
		Ref
		release bool
	}
	reviewed := map[key]savedStep{}
	for _, step := range s.Steps {
		reviewed[key{step.Ref, step.Action == Release}] = step
	}
	var changes []string
	for _, now := range fresh.savedSteps() {
		k := key{now.Ref, now.Action == Release}
		switch then, planned := reviewed[k]; {
		case !planned:
			changes = append(changes, now.String()+" was not in the plan")
		case then.Source != now.Source:
			changes = append(changes, now.String()+" changed in the source")
		case then != now:
			changes = append(changes, now.String()+" changed in "+s.Env)
		}
		delete(reviewed, k)
	}
	for k := range reviewed {
		changes = append(changes, k.String()+" no longer needs its step")
	}
	if slices.Sort(changes); len(changes) > 0 {
		return fluig.Errorf(fluig.ErrConflict, "nothing was deployed, because the plan is out of date: %s", listSome(slices.Compact(changes))).
			WithHint("make and review it again")
	}
	return nil
}
