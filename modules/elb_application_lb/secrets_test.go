package elbapplicationlb

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

// loggingIn is a balancer whose rule and default actions both authenticate.
func (w *world) loggingIn(more args) args {
	return w.shop(https(onPath(1, "/a", login(more), to("b"))).With(args{"DefaultActions": []args{login(more), to("a")}}))
}

func (w *world) storesSecret(want string) {
	w.t.Helper()
	l := w.fake.Listeners[0]
	for _, arn := range []string{*l.ListenerArn, l.Rules[0].ARN} {
		if got := w.fake.Secrets[arn]; got != want {
			w.t.Errorf("%s has the secret %q, want %q", arn, got, want)
		}
	}
}

func TestAChangedSecretIsSentOnce(t *testing.T) {
	inWorld(t, func(w *world) {
		w.converges(w.loggingIn(nil))
		rotated := w.loggingIn(args{"ClientSecret": "the-second-secret"})
		result := ansiblemodtest.Converges(w.t, w.module, rotated, w.Writes)
		w.storesSecret("the-second-secret")
		if shown := result.Raw + fmt.Sprint(w.fake.Tags); strings.Contains(shown, "second-secret") || result.Get("warnings").Exists() {
			w.t.Errorf("a secret or a warning in %s", shown)
		}

		ansiblemodtest.Unchanged(w.t, w.module, w.loggingIn(args{"ClientSecret": nil}))
		ansiblemodtest.Unchanged(w.t, w.module, w.loggingIn(args{"UseExistingClientSecret": true}))

		w.interrupt(w.loggingIn(nil), 1)
		w.converges(w.loggingIn(nil))
		w.storesSecret(secret)
	})
}

// Playbooks for the Python module give both ClientSecret and UseExistingClientSecret, so that a second run is quiet.
func TestANewClientGetsItsOwnSecret(t *testing.T) {
	inWorld(t, func(w *world) {
		w.converges(w.loggingIn(args{"UseExistingClientSecret": true}))
		w.converges(w.loggingIn(args{"UseExistingClientSecret": true, "ClientId": "other", "ClientSecret": "the-other-secret"}))
		w.storesSecret("the-other-secret")
	})
}

func TestASecretRotatesWithoutTheRightToTag(t *testing.T) {
	inWorld(t, func(w *world) {
		w.Before = func(call awstest.Call) error {
			if call.Operation == "AddTags" {
				return awstest.Refusal("AccessDenied", "denied")
			}
			return nil
		}
		w.writes(w.loggingIn(nil))
		result := ansiblemodtest.OK(w.t, w.module, w.loggingIn(args{"ClientSecret": "the-second-secret"}))
		w.storesSecret("the-second-secret")
		if !strings.Contains(result.Get("warnings").Raw, "every run") {
			w.t.Errorf("warnings: %s", result.Get("warnings"))
		}
	})
}
