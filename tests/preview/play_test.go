package preview

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/allfakes"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/ec2fake"
	"github.com/ansiblego/ansible-go-aws/internal/runstate"
	"github.com/ansiblego/ansible-go-aws/modules"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
	modtest "github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

type args = modtest.Args

// world is a seeded account.
type world struct {
	*testing.T
	account *awstest.Account
	seeded  ec2fake.Seeded
}

func inWorld(t *testing.T, test func(w *world)) {
	synctest.Test(t, func(t *testing.T) {
		account := allfakes.New()
		account.Before = func(call awstest.Call) error {
			request := gjson.ParseBytes(ansiblemod.Marshal(call.Input))
			for field, value := range request.ForEach {
				if field.Str != "filters" && ansiblemod.HasPlaceholder(value.Raw) {
					t.Errorf("%s got a placeholder: %s", call.Action(), request)
				}
			}
			return nil
		}
		test(&world{T: t, account: account, seeded: ec2fake.Of(account).Seed()})
	})
}

// run is one ansible-playbook command.
type run struct {
	*world
	ctx context.Context
	// variables holds the seeded ids and the registered results.
	variables map[string]json.RawMessage
}

func (w *world) newRun() *run {
	r := &run{world: w, ctx: runstate.InMemory(w.Context())}
	if err := json.Unmarshal(ansiblemod.Marshal(w.seeded), &r.variables); err != nil {
		w.Fatal(err)
	}
	return r
}

func moduleNamed(t testing.TB, name string) ansiblemod.Program {
	for _, m := range modules.All {
		if names := m.Names(); names.Name == name || slices.Contains(names.Aliases, name) {
			return m
		}
	}
	t.Fatalf("no module is named %s", name)
	return nil
}

// task runs a module, and stops the test if it fails.
func (r *run) task(module string, options args) gjson.Result {
	r.Helper()
	options = options.Diff().With(args{"_ansible_module_name": module})
	result := modtest.Run(r.ctx, r, r.account.Bind(moduleNamed(r, module)), options)
	if result.Get("failed").Bool() {
		r.Fatalf("%s %v failed: %s\n%s", module, options, result.Get("msg"), result.Get("exception"))
	}
	return result
}

// play runs a list of tasks, and returns their results. "{{ a.b }}" in them is a gjson path into the variables.
func (r *run) play(tasks string, check bool) (results []gjson.Result) {
	r.Helper()
	var list []map[string]any
	if err := yaml.Unmarshal([]byte(tasks), &list); err != nil {
		r.Fatal(err)
	}
	for _, task := range list {
		name, _ := task["register"].(string)
		delete(task, "register")
		for module, written := range task {
			options := r.template(written).With(args{"_ansible_check_mode": check})
			result := r.task(module, options)
			r.variables[name] = json.RawMessage(result.Raw)
			results = append(results, result)
		}
	}
	return results
}

func (r *run) template(written any) (options args) {
	r.Helper()
	variables := ansiblemod.Marshal(r.variables)
	text, _ := json.Marshal(written)
	text = regexp.MustCompile(`"\{\{ \S+ \}\}"`).ReplaceAllFunc(text, func(expression []byte) []byte {
		value := gjson.GetBytes(variables, strings.Trim(string(expression), `"{ }`))
		if value.Type == gjson.Null || value.String() == "" {
			r.Fatalf("%s is undefined", expression)
		}
		return []byte(value.Raw)
	})
	if err := json.Unmarshal(text, &options); err != nil {
		r.Fatal(err)
	}
	return options
}

// previewThenRun checks that a preview writes nothing, and that each task then does what it predicted.
// changed has a letter for each task: c if it must change, and a dot if not.
func (w *world) previewThenRun(tasks, changed string) {
	w.Helper()
	writes := w.account.Writes()
	predicted := w.newRun().play(tasks, true)
	if w.account.Writes() != writes {
		w.Fatal("the preview wrote to the account")
	}
	done := w.newRun().play(tasks, false)

	var letters string
	for i := range done {
		if done[i].Get("changed").Bool() {
			letters += "c"
		} else {
			letters += "."
		}
		if ansiblemod.HasPlaceholder(done[i].Raw) {
			w.Errorf("task %d returned a placeholder in the real run: %s", i+1, done[i])
		}
		w.compare(i+1, predicted[i], done[i])
	}
	if letters != changed {
		w.Errorf("the run's tasks changed %s, want %s", letters, changed)
	}
}

func (w *world) compare(task int, predicted, done gjson.Result) {
	w.Helper()
	for _, key := range []string{"changed", "diff", "warnings"} {
		if want, got := withoutIDs(done.Get(key).Raw), withoutIDs(predicted.Get(key).Raw); got != want {
			w.Errorf("task %d, %s:\npreview %s\nrun     %s", task, key, got, want)
		}
	}
	if want, got := plannedSteps(done), plannedSteps(predicted); !slices.Equal(got, want) {
		w.Errorf("task %d, steps:\npreview %q\nrun     %q", task, got, want)
	}
}

// plannedSteps leaves out the calls that two long steps list as they go: a change of rules, and a replacement.
func plannedSteps(result gjson.Result) (steps []string) {
	partOfStep := regexp.MustCompile(`^(authorize|revoke) (in|out)bound |^apply the settings|^raise the desired capacity|^terminate (old|new) instance`)
	for _, step := range result.Get("steps").Array() {
		if !partOfStep.MatchString(step.Str) {
			steps = append(steps, withoutIDs(step.Str))
		}
	}
	return steps
}

// withoutIDs makes ids, ARNs and placeholders look alike.
func withoutIDs(text string) string {
	return regexp.MustCompile(`(made-in-check-mode:|arn:aws:)[^", ]+|\b(i|sg|lt|ami)-[0-9a-f]{17}`).ReplaceAllString(text, "ID")
}
