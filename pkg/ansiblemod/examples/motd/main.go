// The motd module keeps a file's text.
package main

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type params struct {
	Path ansiblemod.Path `arg:"path" aliases:"dest" default:"/etc/motd" doc:"File to keep."`
	Text string          `arg:"text,required" doc:"What it should say."`
}

type result struct {
	Size int `json:"size" doc:"Length of the file in bytes."`
}

var module = ansiblemod.Module[params, result]{
	Name:    "motd",
	Summary: "Set the message of the day",
	Plan:    plan,
}

func plan(_ context.Context, p params) (*ansiblemod.Plan[result], error) {
	have, err := os.ReadFile(string(p.Path))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	want := p.Text + "\n"
	plan := &ansiblemod.Plan[result]{Before: string(have), After: want, Result: &result{len(want)}}
	if string(have) != want {
		plan.Add(func(context.Context) error {
			return os.WriteFile(string(p.Path), []byte(want), 0o644)
		}, "write %s", p.Path)
	}
	return plan, nil
}

func main() { module.Main() }
