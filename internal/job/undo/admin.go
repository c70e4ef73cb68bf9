package undo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/admin"
)

// scriptState is a global event or a mechanism.
type scriptState struct {
	Name        string `json:"name,omitempty"`
	Description string `json:"description,omitempty"`
	Code        string `json:"code,omitempty"`
}

func scripts(k kind[scriptState]) handler {
	k.strict = true
	k.explains = func(it *item, _, now *scriptState) bool { return it.wrote(now.Code) }
	k.split = func(s *scriptState) []File {
		files := []File{{"script.js", []byte(s.Code)}}
		if s.Name == "" && s.Description == "" {
			return files
		}
		return append(files, properties(scriptState{Name: s.Name, Description: s.Description}))
	}
	return k
}

func globalEvents() handler {
	return scripts(kind[scriptState]{
		get: func(ctx context.Context, s *server, it *item) (*scriptState, error) {
			event, err := s.admin.GlobalEvent(ctx, it.Key)
			return &scriptState{Code: event.Code}, err
		},
		put: func(ctx context.Context, s *server, it *item, want, _ *scriptState) (shortfall, error) {
			if want == nil {
				return exactly(s.admin.DeleteGlobalEvent(ctx, it.Key))
			}
			return exactly(s.admin.SaveGlobalEvent(ctx, admin.GlobalEvent{ID: it.Key, Code: want.Code}))
		},
	})
}

func mechanisms() handler {
	return scripts(kind[scriptState]{
		get: func(ctx context.Context, s *server, it *item) (*scriptState, error) {
			m, err := s.admin.Mechanism(ctx, it.Key)
			return &scriptState{m.Name, m.Description, m.Code}, err
		},
		put: func(ctx context.Context, s *server, it *item, want, _ *scriptState) (shortfall, error) {
			if want == nil {
				return exactly(s.admin.DeleteMechanism(ctx, it.Key))
			}
			return exactly(s.admin.SaveMechanism(ctx, admin.Mechanism{ID: it.Key, Name: want.Name, Description: want.Description, Code: want.Code}))
		},
	})
}

// present is the state of something that can only exist or not.
type present struct{}

func always(*item, *present, *present) bool { return true }

// jobs undoes only the creation of a job.
func jobs() handler {
	return kind[present]{
		explains: always,
		get: func(ctx context.Context, s *server, it *item) (*present, error) {
			_, err := s.admin.Job(ctx, it.Key)
			return &present{}, err
		},
		put: func(ctx context.Context, s *server, it *item, _, _ *present) (shortfall, error) {
			return exactly(s.admin.DeleteJob(ctx, it.Key))
		},
	}
}

type userState struct {
	admin.Profile
	Active bool `json:"active"`
}

func users() handler {
	return kind[userState]{
		explains: func(it *item, before, now *userState) bool {
			return it.progress == begun && (before == nil && !now.Active || before != nil && before.Profile == now.Profile)
		},
		get: func(ctx context.Context, s *server, it *item) (*userState, error) {
			u, err := s.admin.User(ctx, it.Key)
			return &userState{admin.Profile{FirstName: u.FirstName, LastName: u.LastName, Email: u.Email}, u.Active()}, err
		},
		put: func(ctx context.Context, s *server, it *item, want, now *userState) (shortfall, error) {
			if want == nil {
				_, err := s.admin.SetUserActive(ctx, it.Key, false)
				return shortfall{Deactivated, "Fluig never deletes a user"}, err
			}
			if now == nil || now.Profile != want.Profile {
				if _, err := s.admin.UpdateUser(ctx, it.Key, want.Profile); err != nil {
					return shortfall{}, err
				}
			}
			return exactly(s.admin.SetUserActive(ctx, it.Key, want.Active))
		},
	}
}

type teamState struct {
	Description string   `json:"description"`
	Members     []string `json:"members"` // unless the call only changed the description
}

type teamsOf func(*admin.Service) admin.Teams

func (of teamsOf) logins(ctx context.Context, s *server, code string) (logins []string, err error) {
	users, err := of(s.admin).Members(ctx, code)
	for _, user := range users {
		logins = append(logins, user.Login)
	}
	slices.Sort(logins)
	return logins, err
}

func (of teamsOf) teams() handler {
	return kind[teamState]{
		explains: func(it *item, before, now *teamState) bool {
			if before == nil {
				return len(now.Members) == 0 && it.wrote(now.Description)
			}
			isNew := func(login string) bool { return !slices.Contains(before.Members, login) }
			return it.progress == begun && before.Description == now.Description && !slices.ContainsFunc(now.Members, isNew)
		},
		get: func(ctx context.Context, s *server, it *item) (*teamState, error) {
			team, err := of(s.admin).Get(ctx, it.Key)
			state := &teamState{Description: team.Description}
			if err == nil && it.Writes[0].Action != "update" {
				state.Members, err = of.logins(ctx, s, it.Key)
			}
			return state, err
		},
		put: func(ctx context.Context, s *server, it *item, want, now *teamState) (_ shortfall, err error) {
			switch {
			case want == nil:
				return exactly(of(s.admin).Delete(ctx, it.Key))
			case now == nil:
				_, err = of(s.admin).Create(ctx, it.Key, want.Description)
			default:
				_, err = of(s.admin).SetDescription(ctx, it.Key, want.Description)
			}
			if err != nil {
				return shortfall{}, err
			}
			for _, login := range want.Members {
				_, failed := of(s.admin).AddMember(ctx, it.Key, login)
				err = errors.Join(err, failed)
			}
			return shortfall{}, err
		},
	}
}

func (of teamsOf) members() handler {
	return kind[present]{
		explains: always,
		get: func(ctx context.Context, s *server, it *item) (*present, error) {
			code, login := it.pair()
			if logins, err := of.logins(ctx, s, code); !slices.Contains(logins, login) {
				return nil, err
			}
			return &present{}, nil
		},
		put: func(ctx context.Context, s *server, it *item, want, _ *present) (shortfall, error) {
			code, login := it.pair()
			if want == nil {
				return exactly(of(s.admin).RemoveMember(ctx, code, login))
			}
			return exactly(of(s.admin).AddMember(ctx, code, login))
		},
	}
}

type replacementState struct {
	admin.ReplacementTerms
	Reason    string   `json:"reason,omitempty"`
	Processes []string `json:"processes,omitempty"`
}

func replacements() handler {
	return kind[replacementState]{
		get: getReplacement,
		put: func(ctx context.Context, s *server, it *item, want, _ *replacementState) (shortfall, error) {
			user, substitute := it.pair()
			if want == nil {
				return exactly(s.admin.DeleteReplacement(ctx, user, substitute))
			}
			if len(want.Processes) > 0 {
				return shortfall{}, fmt.Errorf("it covered only %s, which only the portal can set", strings.Join(want.Processes, ", "))
			}
			_, err := s.admin.SetReplacement(ctx, user, substitute, want.ReplacementTerms)
			return shortfall{Failed, fmt.Sprintf("its terms are back, but only the portal can set its reason, %q", want.Reason)}, err
		},
	}
}

func getReplacement(ctx context.Context, s *server, it *item) (*replacementState, error) {
	user, substitute := it.pair()
	terms, err := s.admin.Replacement(ctx, user, substitute)
	if err != nil {
		return nil, err
	}
	state := &replacementState{ReplacementTerms: terms}
	for r, err := range s.admin.Replacements(ctx, admin.ReplacementListOptions{User: user, Substitute: substitute}) {
		if err != nil && !errors.Is(err, fluig.ErrNotFound) { // an older server lacks the route
			return nil, err
		}
		state.Reason, state.Processes = r.Reason, r.Processes
	}
	return state, nil
}
