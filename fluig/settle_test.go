package fluig_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"testing"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

func TestOnlyFluigsRefusalProvesThatAWriteDidNotRun(t *testing.T) {
	t.Parallel()
	const unknown = fluig.ErrUnknownOutcome
	for _, c := range []struct {
		status        int
		body          string
		sent, settled fluig.Code // settled is the result when reading back shows nothing
	}{
		{400, `{"code":"BPMInvalidStateException"}`, fluig.ErrRefused, fluig.ErrRefused},
		{500, `{Informe o valor}`, fluig.ErrRefused, fluig.ErrRefused},
		{500, `{"content":"ERROR","message":{"message":"Já existe"}}`, fluig.ErrRefused, fluig.ErrRefused},
		{404, `<html>Not Found</html>`, fluig.ErrWebPage, fluig.ErrWebPage},
		{500, "java.lang.NullPointerException", unknown, fluig.ErrServer},
		{500, `{"code":"IllegalStateException"}`, unknown, fluig.ErrServer},
		{500, `{"message":"Internal server error"}`, unknown, unknown},
		{500, "Internal Server Error", unknown, unknown},
		{500, `<html>ProxyException</html>`, unknown, unknown},
		{503, "", unknown, unknown},
		{429, "", unknown, unknown},
		{408, "timeout", unknown, unknown},
		{403, `<html>Web Page Blocked</html>`, unknown, unknown},
	} {
		err := script(t, answer(c.status, c.body)).JSON(t.Context(), get(fluig.Write), nil)
		equal(t, fmt.Sprint(c.status, c.body), fluig.CodeOf(err), c.sent)
		equal(t, "status", fluig.StatusOf(err), c.status)
		err = fluig.Settle(t.Context(), "saving", err, func(context.Context) (bool, error) { return false, nil })
		equal(t, fmt.Sprint("after reading back ", c.status, c.body), fluig.CodeOf(err), c.settled)
	}
}

func TestADoubtfulWriteMatchesNothingThatInvitesARetry(t *testing.T) {
	t.Parallel()
	lost := script(t, drop).JSON(t.Context(), get(fluig.Write), nil)
	unavailable := script(t, answer(503, "")).JSON(t.Context(), get(fluig.Write), nil)
	late := fluig.Errorf(fluig.ErrUnknownOutcome, "saving: %w", context.DeadlineExceeded)
	partly := fluig.Errorf(fluig.ErrPartial, "the second half: %w", fluig.Errorf(fluig.ErrNetwork, "down"))
	for _, err := range []error{lost, unavailable, late, partly} {
		_, isNetError := errors.AsType[net.Error](err)
		if isNetError || errors.Is(err, fluig.ErrNetwork) || errors.Is(err, fluig.ErrUnavailable) || errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%q also matches its cause", err)
		}
	}
	failure, _ := errors.AsType[*fluig.Error](lost)
	equal(t, "the cause", fluig.CodeOf(failure.Err), fluig.ErrNetwork)
}

func TestSettleWaitsForALateWrite(t *testing.T) {
	t.Parallel()
	reads := 0
	lost := script(t, drop).JSON(t.Context(), get(fluig.Write), nil)
	testkit.NoError(t, fluig.Settle(t.Context(), "saving", lost, func(context.Context) (bool, error) {
		if reads++; reads == 1 {
			return false, fluig.Errorf(fluig.ErrNetwork, "still down")
		}
		return reads == 3, nil
	}))
}

func TestProposeIfUnchangedComparesAfterTheHook(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		same    bool
		readErr error
		want    fluig.Code
		events  string
	}{
		{true, nil, "", "hook read "}, {false, nil, fluig.ErrConflict, "hook read abandon "},
		{false, fluig.ErrNotFound, fluig.ErrConflict, "hook read abandon "}, {true, fluig.ErrNetwork, fluig.ErrNetwork, "hook read abandon "},
	} {
		var events string
		client := script(t, drop).OnAbandon(func(fluig.Change) { events += "abandon " }).
			OnChange(func(context.Context, fluig.Change) error { events += "hook "; return nil })
		err := client.ProposeIfUnchanged(t.Context(), fluig.Change{}, func(context.Context) (bool, error) { events += "read "; return c.same, c.readErr })
		equal(t, "code", fluig.CodeOf(err), c.want)
		equal(t, "events", events, c.events)
	}
}
