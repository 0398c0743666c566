package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

const secret = "wJalrXUtnFEMI/K7MDENG+bPxRfiCY"

type params struct {
	Name   string            `arg:"name,required" aliases:"group" json:"name" doc:"The name."`
	State  string            `arg:"state" choices:"present,absent" json:"state,omitempty" doc:"d"`
	Size   int               `arg:"size" json:"size,omitempty" doc:"d"`
	Wait   bool              `arg:"wait" json:"wait,omitempty" doc:"d"`
	Zones  []string          `arg:"zones" json:"zones,omitempty" doc:"d"`
	Pause  []string          `arg:"pause" choices:"Launch,Terminate" json:"-" doc:"d"`
	Disks  []map[string]any  `arg:"disks" json:"disks,omitempty" doc:"d"`
	Tags   map[string]string `arg:"tags" json:"tags,omitempty" doc:"d"`
	Secret string            `arg:"secret_key,no_log" json:"secret_key,omitempty" doc:"d"`
}

type result struct {
	Got      params `json:"got"`
	CalledAs string `json:"called_as"`
}

// bench is the command around one small module.
type bench struct {
	stdin    string
	terminal bool
	env      map[string]string
	ctx      context.Context
	step     func(context.Context) error

	plans, writes, status int
	out, err              string
}

func (b bench) run(args ...string) bench {
	module := ansiblemod.Module[params, result]{
		Name: "fleet", Aliases: []string{"old_fleet"}, Replaces: []string{"amazon.aws"},
		Summary: "Keep a fleet", Examples: "- fleet: {name: web}\n", ForgivingLists: true,
		Plan: func(ctx context.Context, p params) (*ansiblemod.Plan[result], error) {
			b.plans++
			if p.Wait {
				ansiblemod.Warnf(ctx, "%s is slow", p.Name)
			}
			plan := &ansiblemod.Plan[result]{
				Before: params{Name: p.Name, Size: 1}, After: p,
				Result: &result{p, ansiblemod.CalledAs(ctx)},
			}
			plan.Add(func(ctx context.Context) error {
				b.writes++
				if b.step != nil {
					return b.step(ctx)
				}
				return nil
			}, "resize %s", p.Name)
			return plan, nil
		},
	}
	if b.ctx == nil {
		b.ctx = context.Background()
	}
	var out, errs strings.Builder
	app := App{
		Collection: "ansiblego.aws", Modules: []ansiblemod.Program{module},
		In: strings.NewReader(b.stdin), Out: &out, Err: &errs, Terminal: b.terminal,
		Env:     func(name string) (string, bool) { return b.env[name], b.env[name] != "" },
		Context: func() context.Context { return b.ctx },
	}
	if b.ctx.Done() != nil {
		app.Err = io.Discard // the notice of a stop comes from another goroutine
	}
	b.status = Report(app.Err, app.Run(args))
	b.out, b.err = out.String(), errs.String()
	return b
}

// words splits a command line at each |.
func words(line string) []string { return strings.Split(line, "|") }

func TestArguments(t *testing.T) {
	file := filepath.Join(t.TempDir(), "a=b.json")
	if err := os.WriteFile(file, []byte("\ufeff{\n\"name\": \"filed\", \"size\": 2}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]string{
		`group=web|size=3|wait=yes`:         `{"name":"web","size":3,"wait":true}`,
		`name=a=b, c {{ d }}\n`:             `{"name":"a=b, c {{ d }}\\n"}`,
		`name=`:                             `{"name":""}`,
		`name=["a"]`:                        `{"name":"[\"a\"]"}`,
		`name=a|name=b`:                     `{"name":"b"}`,
		`group=a|name=b`:                    `{"name":"b"}`,
		`{"group": "a"}|name=b`:             `{"name":"b"}`,
		`group=a|{"name": "b"}`:             `{"name":"b"}`,
		`name=a|zones=x, y`:                 `{"name":"a","zones":["x","y"]}`,
		`name=a|zones=["x,y", "z"]`:         `{"name":"a","zones":["x,y","z"]}`,
		`name=a|zones=['x', 'y']`:           `{"name":"a","zones":["x","y"]}`,
		`name=a|disks={"a": 1, "b": 2}`:     `{"name":"a","disks":[{"a":1,"b":2}]}`,
		`name=a|tags={"a.b": "c d"}`:        `{"name":"a","tags":{"a.b":"c d"}}`,
		`name=a|tags=env=prod name=x`:       `{"name":"a","tags":{"env":"prod","name":"x"}}`,
		`{"name": "a=b", "size": 1}|size=2`: `{"name":"a=b","size":2}`,
		`-`:                                 `{"name":"piped"}`,
		`@` + file + `|size=5`:              `{"name":"filed","size":5}`,
	} {
		got := bench{stdin: `{"name": "piped"}`}.run(words("fleet|" + line)...)
		if raw := gjson.Get(got.out, "got").Raw; raw != want || got.status != 0 {
			t.Errorf("%s: got %s, status %d, %s", line, raw, got.status, got.err)
		}
	}
}

func TestEveryNameRunsTheModuleUnderThatName(t *testing.T) {
	for name, want := range map[string]string{
		"fleet": "fleet", "old_fleet": "old_fleet", "amazon.aws.old_fleet": "old_fleet", "ansiblego.aws.fleet": "fleet",
	} {
		if got := (bench{}).run(name, "name=a"); gjson.Get(got.out, "called_as").Str != want || got.writes != 1 {
			t.Errorf("%s: %s%s", name, got.out, got.err)
		}
	}
}

func TestCheckAndDiffWorkInAnyPosition(t *testing.T) {
	for _, line := range []string{"--check|--diff|fleet|name=a", "fleet|-C|name=a|-D", "-D|fleet|name=a|--check", "fleet|name=a|-CD"} {
		got := bench{}.run(words(line)...)
		if got.plans != 1 || got.writes != 0 || !gjson.Get(got.out, "diff").Exists() {
			t.Errorf("%s: %d writes, %s%s", line, got.writes, got.out, got.err)
		}
	}
}

func TestMisuseRunsNothingAndShowsNoSecret(t *testing.T) {
	for line, want := range map[string]string{
		"flet|name=a":                            "Did you mean fleet?",
		"flet|--help":                            "Did you mean fleet?",
		"other.aws.fleet":                        "Did you mean fleet?",
		"--check":                                "name a module",
		"fleet|nmae=a":                           "unknown option nmae. Did you mean name?",
		"fleet|name=a|--chekc":                   "Did you mean --check?",
		"fleet|name=a|-check":                    "Did you mean --check?",
		"fleet|name=a|-c":                        "Did you mean --check?",
		"fleet|name=a|--dry-run":                 "Did you mean --check?",
		"fleet|name=a|—check":                    "Did you mean --check?",
		"fleet|name=a|check":                     "Did you mean --check?",
		"fleet|name=a|check=true":                "Did you mean --check?",
		"fleet|name=a|--|--check":                "Did you mean --check?",
		"fleet|name=a|--check=yes":               "--check takes no value",
		"fleet|name=a|-o|--check":                "text or json",
		"fleet|name=a --check":                   "further arguments",
		"fleet|name=a sise=1 -C":                 "further arguments",
		"fleet|name=a state=absent":              "further arguments",
		`fleet|-C|{"_ansible_check_mode":false}`: "unknown option",
		"fleet|name=a|zones=[x,y]":               "not a JSON list",
		"fleet|name=\xff":                        "not UTF-8",
		"fleet|name|=|a":                         "name=VALUE",
		"fleet|-":                                "not valid JSON",
		"fleet":                                  "missing required arguments: name",
		"fleet|name=a|state=gone":                "must be one of",
		"completion|csh":                         "bash, zsh or fish",

		"secret_key=" + secret + "|fleet":                       "comes before",
		"fleet|secret_key=|" + secret:                           "argument 2",
		"fleet|secret_key=|" + secret + "==":                    "unknown option;",
		"fleet|secret_key=|-" + secret:                          "unknown flag.",
		"fleet|secret_key=|@" + secret:                          "cannot open",
		"fleet|secret_kye=" + secret:                            "Did you mean secret_key?",
		"fleet|--secret-key=" + secret:                          "no dashes",
		`fleet|{"secret_key": "` + secret:                       "not valid JSON",
		"fleet|name=a|size=" + secret + "|secret_key=" + secret: "whole number",
	} {
		got := bench{}.run(words(line)...)
		if got.status != 2 || got.plans != 0 || !strings.Contains(got.err, want) || strings.Contains(got.out+got.err, secret[1:9]) {
			t.Errorf("%s: status %d, %d plans, %s%s", line, got.status, got.plans, got.out, got.err)
		}
	}
}

func TestHelpRunsNothing(t *testing.T) {
	for line, want := range map[string]string{
		"--help":              "Keep a fleet",
		"fleet|name=a|--help": "name (str; required; also group)",
		"-h|fleet|name=a":     "- fleet: {name: web}",
		"help|old_fleet":      "ansible-go-aws old_fleet name=VALUE",
		"completion|bash":     "complete -o default",
		"completion|zsh":      "#compdef ansible-go-aws",
		"completion|fish":     "complete -c ansible-go-aws",
	} {
		if got := (bench{}).run(words(line)...); got.status != 0 || got.plans != 0 || !strings.Contains(got.out, want) {
			t.Errorf("%s: status %d, %s%s", line, got.status, got.out, got.err)
		}
	}
}

func TestTextResult(t *testing.T) {
	noColor := bench{terminal: true, env: map[string]string{"NO_COLOR": "1"}}
	got := noColor.run(words("fleet|name=web|size=2|wait=on|zones=a,1|-CD|secret_key=" + secret)...)
	want := `would change: fleet (check mode)
  - resize web

--- before
+++ after
@@ -1,2 +1,7 @@
 name: web
-size: 1
+secret_key: VALUE_SPECIFIED_IN_NO_LOG_PARAMETER
+size: 2
+wait: true
+zones:
+  - a
+  - "1"
warning: web is slow

called_as: fleet
got:
  name: web
  secret_key: VALUE_SPECIFIED_IN_NO_LOG_PARAMETER
  size: 2
  wait: true
  zones:
    - a
    - "1"
`
	if got.out != want {
		t.Errorf("got\n%s", got.out)
	}
	if got := (bench{terminal: true}).run("fleet", "name=a"); !strings.HasPrefix(got.out, yellow+"changed: fleet"+reset) {
		t.Errorf("no colour on a terminal: %q", got.out)
	}
}

func TestControlCharactersNeverReachTheOutput(t *testing.T) {
	const name = "a\x1b[2J\u009b\u202e\r\x7fb"
	for _, format := range outputFormats {
		got := bench{}.run("fleet", "name="+name, "wait=on", `tags={"\u001b": "x"}`, "-D", "-o", format)
		if got.status != 0 || strings.ContainsAny(got.out, "\x1b\u009b\u202e\r\x7f") {
			t.Errorf("%s: %q", format, got.out)
		}
		if format == "json" && gjson.Get(got.out, "got.name").Str != name {
			t.Errorf("JSON changed the name: %s", got.out)
		}
	}
}

func TestAFailureExitsWithOneAndIsToldOnce(t *testing.T) {
	failing := bench{step: func(context.Context) error { return errors.New("denied") }}
	got := failing.run("fleet", "name=a")
	if got.status != 1 || !gjson.Get(got.out, "failed").Bool() || got.err != "ansible-go-aws: resize a: denied\n" {
		t.Errorf("in a pipe: status %d, %s%s", got.status, got.out, got.err)
	}
	failing.terminal = true
	got = failing.run("fleet", "name=a")
	if got.status != 1 || !strings.Contains(got.out, "failed: fleet: resize a: denied") || got.err != "" {
		t.Errorf("on a terminal: status %d, %s%s", got.status, got.out, got.err)
	}
}

func TestACancelledModuleCleansUp(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	got := bench{ctx: ctx, step: func(ctx context.Context) error {
		cancel()
		<-ctx.Done()
		ansiblemod.Didf(ctx, "restore the size")
		return ctx.Err()
	}}.run("fleet", "name=a")
	if got.status != 1 || gjson.Get(got.out, "steps.0").Str != "restore the size" {
		t.Errorf("status %d, %s", got.status, got.out)
	}
}

func TestCompletion(t *testing.T) {
	for line, want := range map[string]string{
		"old":                  "old_fleet :4",
		"amazon.aws.f":         "amazon.aws.fleet :4",
		"fleet|-C|size=1|s":    "secret_key= state= :6",
		"fleet|state=":         "state=present state=absent :4",
		"fleet|wait=t":         "wait=true :4",
		"fleet|pause=Launch,T": "pause=Launch,Terminate :4",
	} {
		got := bench{}.run(words("__complete|" + line)...)
		if offered := strings.Join(strings.Fields(got.out), " "); offered != want || got.plans != 0 {
			t.Errorf("%s: %s", line, offered)
		}
	}
}
