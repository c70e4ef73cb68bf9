package bpm

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"

	"github.com/go-fluig/go-fluig/fluig"
)

// Version is one version of a process.
type Version struct {
	ProcessID string `json:"processId"`
	Number    int    `json:"version"`
	FormID    int    `json:"formId"`  // 0 without a form
	Draft     bool   `json:"editing"` // not released
	Active    bool   `json:"active"`  // a draft can be active too
	Blocked   bool   `json:"blocked"`
	InUse     bool   `json:"inUse"` // new requests start on it
}

// Versions are those of one process, oldest first. Its methods return the zero Version for none.
type Versions []Version

// Latest returns the newest version, which may be somebody's draft.
func (vs Versions) Latest() Version { return vs.last(func(Version) bool { return true }) }

// InUse returns the version that new requests start on: the highest that is active and released.
func (vs Versions) InUse() Version {
	return vs.last(func(v Version) bool { return v.Active && !v.Draft })
}

// Get returns the version with that number.
func (vs Versions) Get(number int) Version {
	return vs.last(func(v Version) bool { return v.Number == number })
}

func (vs Versions) last(match func(Version) bool) Version {
	for _, v := range slices.Backward(vs) {
		if match(v) {
			return v
		}
	}
	return Version{}
}

// resolve finds a version that a caller named, where 0 is the latest.
func (vs Versions) resolve(number int) (Version, error) {
	latest := vs.Latest()
	v := vs.Get(cmp.Or(number, latest.Number))
	if v.Number == 0 {
		return v, fluig.Errorf(fluig.ErrNotFound, "process %s has no version %d; the latest is %d", latest.ProcessID, number, latest.Number)
	}
	return v, nil
}

// Versions lists every version of a process. An unknown process is [fluig.ErrNotFound].
//
// Fluig API: GET /process-management/api/v2/processes/{processId}/process-versions
func (s *Service) Versions(ctx context.Context, processID string) (Versions, error) {
	versions, err := s.versionsIfAny(ctx, processID)
	if err == nil && len(versions) == 0 {
		return nil, errNoProcess(processID)
	}
	return versions, err
}

func errNoProcess(id string) *fluig.Error {
	return fluig.Errorf(fluig.ErrNotFound, "process %s does not exist", id).WithHint("list the processes to see their exact ids")
}

// versionsIfAny returns no versions only when the server itself says that the process is unknown.
func (s *Service) versionsIfAny(ctx context.Context, processID string) (Versions, error) {
	if err := checkProcessID(processID); err != nil {
		return nil, err
	}
	list, err := fluig.Collect(fluig.Pages[Version](ctx, s.client, processPath(processID)+"/process-versions", url.Values{"order": {"version"}}))
	if failed, ok := errors.AsType[*fluig.Error](err); ok && failed.ServerCode == "BPMProcessDefinitionNotFoundException" {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	slices.SortFunc(list, func(a, b Version) int { return cmp.Compare(a.Number, b.Number) })
	inUse := Versions(list).InUse().Number
	for i := range list {
		list[i].InUse = list[i].Number == inUse
	}
	return list, nil
}

// Version returns one version of a process. Number 0 is the latest, which may be a draft.
func (s *Service) Version(ctx context.Context, processID string, number int) (Version, error) {
	versions, err := s.Versions(ctx, processID)
	if err != nil {
		return Version{}, err
	}
	return versions.resolve(number)
}

// versionNumber turns 0 into the latest version's number, and asks the server nothing otherwise.
func (s *Service) versionNumber(ctx context.Context, processID string, number int) (int, error) {
	if number > 0 {
		return number, checkProcessID(processID)
	}
	v, err := s.Version(ctx, processID, number)
	return v.Number, err
}
