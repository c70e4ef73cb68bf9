package bpm

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
)

// VersionChange is the result of releasing, withdrawing or deleting a version.
type VersionChange struct {
	ProcessID string `json:"processId"`
	Version   int    `json:"version"`
	Changed   bool   `json:"changed"`
	InUse     int    `json:"inUse"` // the version that new requests now start on; 0 for none
}

// lockProcess stops other calls on this machine from changing a process between our read and our write.
func (s *Service) lockProcess(ctx context.Context, processID string) (unlock func(), err error) {
	return s.client.Lock(ctx, "process "+processID)
}

// changeVersion resolves a version under the process's lock and runs change, which returns the
// versions afterwards, or none if it left them as they were.
func (s *Service) changeVersion(ctx context.Context, processID string, number int, change func(Versions, Version) (*Versions, error)) (VersionChange, error) {
	unlock, err := s.lockProcess(ctx, processID)
	if err != nil {
		return VersionChange{}, err
	}
	defer unlock()
	versions, err := s.Versions(ctx, processID)
	if err != nil {
		return VersionChange{}, err
	}
	v, err := versions.resolve(number)
	if err != nil {
		return VersionChange{}, err
	}
	after, err := change(versions, v)
	if err != nil {
		return VersionChange{}, err
	}
	if after != nil {
		versions = *after
	}
	return VersionChange{ProcessID: processID, Version: v.Number, Changed: after != nil, InUse: versions.InUse().Number}, nil
}

// isStill returns a check that nobody has added, released or withdrawn a version, nor edited
// the one that def came from. def may be nil.
func (s *Service) isStill(processID string, before Versions, def *processxml.Definition) func(context.Context) (bool, error) {
	return func(ctx context.Context) (bool, error) {
		if def != nil {
			if same, err := s.stillHolds(def)(ctx); !same {
				return false, err
			}
		}
		now, err := s.versionsIfAny(ctx, processID)
		return slices.EqualFunc(before, now, func(a, b Version) bool { return a.Number == b.Number && a.Draft == b.Draft }), err
	}
}

// stillHolds returns a check that nobody has edited the version that def was exported from.
func (s *Service) stillHolds(def *processxml.Definition) func(context.Context) (bool, error) {
	return func(ctx context.Context) (bool, error) {
		now, err := s.Export(ctx, def.ID, def.Version)
		return err == nil && processxml.Diff(def, now).Empty(), err
	}
}

// settleVersions proves a write by listing the versions again, and returns them. It looks after a
// refusal too: an answer that is only worded in an unknown way must not hide a change.
func (s *Service) settleVersions(ctx context.Context, what, processID string, sent error, done func(Versions) bool) (*Versions, error) {
	var after Versions
	shows := func(ctx context.Context) (ok bool, err error) {
		after, err = s.versionsIfAny(ctx, processID)
		return err == nil && done(after), err
	}
	if fluig.CodeOf(sent) == fluig.ErrRefused {
		if changed, _ := shows(ctx); changed { // if this read fails, the refusal is reported
			return &after, fluig.Errorf(fluig.ErrUnknownOutcome, "%s: %w; but the versions show the change (latest %d, in use %d)",
				what, sent, after.Latest().Number, after.InUse().Number).WithHint("look at the versions before sending it again")
		}
	}
	err := fluig.Settle(ctx, what, sent, shows)
	return &after, err
}

// Release makes a draft the version that new requests start on. Version 0 is the latest.
// Releasing the version in use changes nothing.
//
// Fluig API: POST /process-management/api/v2/processes/{processId}/process-versions/{version}/release
func (s *Service) Release(ctx context.Context, processID string, version int) (VersionChange, error) {
	return s.changeVersion(ctx, processID, version, func(versions Versions, v Version) (*Versions, error) {
		if v.InUse {
			return nil, nil
		}
		if !v.Draft {
			return nil, fluig.Errorf(fluig.ErrConflict, "%s is already released, but is not the one in use", versionName(processID, v.Number)).
				WithHint("to go back to it, withdraw the later versions, or export it and import it as a new version")
		}
		if err := s.proposeRelease(ctx, versions, v); err != nil {
			return nil, err
		}
		return s.release(ctx, processID, v.Number)
	})
}

func (s *Service) proposeRelease(ctx context.Context, versions Versions, v Version) error {
	change := versionChange("release", fluig.KindProcess, v.ProcessID, v.Number)
	inUse := versions.InUse().Number
	change.Details["replaces"] = inUse
	if v.Number < inUse {
		change.Warnings = []string{fmt.Sprintf("this draft is older than version %d, which is in use", inUse)}
	}
	return s.client.ProposeIfUnchanged(ctx, change, s.isStill(v.ProcessID, versions, nil))
}

func (s *Service) release(ctx context.Context, processID string, version int) (*Versions, error) {
	sent := s.send(ctx, fluig.Request{Method: http.MethodPost, Path: versionPath(processID, version) + "/release"})
	return s.settleRelease(ctx, processID, version, sent)
}

func (s *Service) settleRelease(ctx context.Context, processID string, version int, sent error) (*Versions, error) {
	return s.settleVersions(ctx, "releasing "+versionName(processID, version), processID, sent, func(after Versions) bool {
		v := after.Get(version)
		return v.Number != 0 && !v.Draft
	})
}

// Withdraw undoes a release: the version becomes a draft, and the one before it is used again.
// Version 0 is the latest.
//
// Fluig API: POST /process-management/api/v2/processes/{processId}/process-versions/{version}/withdraw
func (s *Service) Withdraw(ctx context.Context, processID string, version int) (VersionChange, error) {
	const needsEarlier = "Fluig withdraws a version only if an earlier one was once released; import and release a corrected version instead"
	return s.changeVersion(ctx, processID, version, func(versions Versions, v Version) (*Versions, error) {
		name := versionName(processID, v.Number)
		if v.Draft {
			return nil, fluig.Errorf(fluig.ErrConflict, "%s is a draft, so there is no release to withdraw", name).
				WithHint("list the versions and name the one in use")
		}
		if versions[0].Number == v.Number {
			return nil, fluig.Errorf(fluig.ErrRefused, "%s is the first, so there is none to go back to", name).WithHint(needsEarlier)
		}
		change := versionChange("withdraw", fluig.KindProcess, processID, v.Number)
		if v.InUse {
			change.Details["returnsTo"] = versions.last(func(old Version) bool { return old.Number < v.Number && !old.Draft }).Number
		} else {
			change.Warnings = []string{"it is not the version in use, so new requests are not affected"}
		}
		if err := s.client.ProposeIfUnchanged(ctx, change, s.isStill(processID, versions, nil)); err != nil {
			return nil, err
		}
		sent := s.send(ctx, fluig.Request{Method: http.MethodPost, Path: versionPath(processID, v.Number) + "/withdraw"})
		after, err := s.settleVersions(ctx, "withdrawing "+name, processID, sent, func(after Versions) bool {
			now := after.Get(v.Number)
			return now.Draft || v.InUse && now.Number != 0 && !now.InUse
		})
		if failed, ok := errors.AsType[*fluig.Error](err); ok && failed.Code == fluig.ErrServer {
			failed.Hint = needsEarlier
		}
		return after, err
	})
}

// DeleteVersionOptions adjusts [Service.DeleteVersion].
type DeleteVersionOptions struct {
	// WholeProcess allows deleting the only version, with which Fluig deletes the process.
	WholeProcess bool
}

// DeleteVersion deletes a draft. It takes no "latest", or a repeated call would delete a second
// version. The proposed change carries the version's XML.
//
// Fluig API: DELETE /process-management/api/v2/processes/{processId}/process-versions/{version}
func (s *Service) DeleteVersion(ctx context.Context, processID string, version int, opts DeleteVersionOptions) (VersionChange, error) {
	return s.changeVersion(ctx, processID, version, func(versions Versions, v Version) (*Versions, error) {
		name := versionName(processID, v.Number)
		switch {
		case version == 0:
			return nil, fluig.Errorf(fluig.ErrInvalid, "name the version to delete; the latest of process %s is %d", processID, v.Number)
		case !v.Draft:
			return nil, fluig.Errorf(fluig.ErrRefused, "%s is released", name).WithHint("withdraw it first")
		case len(versions) == 1 && !opts.WholeProcess:
			return nil, fluig.Errorf(fluig.ErrConflict, "%s is the only version, so the whole process would be deleted", name).
				WithHint("if you mean that, repeat with %s", hint.Arg("whole-process").InGo("DeleteVersionOptions.WholeProcess"))
		}
		def, err := s.Export(ctx, processID, v.Number)
		if err != nil {
			return nil, err
		}
		change := versionChange("delete", fluig.KindProcessVersion, processID, v.Number)
		change.Before = string(def.Bytes())
		if len(versions) == 1 {
			change.Warnings = []string{"the process is deleted with its only version"}
		}
		if err := s.client.ProposeIfUnchanged(ctx, change, s.isStill(processID, versions, def)); err != nil {
			return nil, err
		}
		sent := s.send(ctx, fluig.Request{Method: http.MethodDelete, Path: versionPath(processID, v.Number)})
		return s.settleVersions(ctx, "deleting "+name, processID, sent, func(after Versions) bool { return after.Get(v.Number).Number == 0 })
	})
}
