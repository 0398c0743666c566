package ec2cluster

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/cluster"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// siblings runs the modules whose binaries lie beside this one, with the task's connection options.
func siblings(c awsx.Connection) cluster.Modules {
	return func(ctx context.Context, module string, args cluster.Args) (gjson.Result, error) {
		self, err := os.Executable()
		if err != nil {
			return gjson.Result{}, fmt.Errorf("find the module %s: %w", module, err)
		}
		all := connectionArgs(c)
		maps.Copy(all, args)

		command := exec.CommandContext(ctx, filepath.Join(filepath.Dir(self), module), "-")
		command.Stdin = bytes.NewReader(ansiblemod.Marshal(all))
		command.Stderr = os.Stderr
		command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
		output, err := command.Output()
		switch {
		case gjson.ValidBytes(output): // a module that fails also exits with 1
			return gjson.ParseBytes(output), nil
		case ctx.Err() != nil:
			return gjson.Result{}, context.Cause(ctx)
		case err == nil:
			return gjson.Result{}, fmt.Errorf("the module %s gave no result", module)
		}
		return gjson.Result{}, fmt.Errorf("run the module %s, which must lie beside ec2_cluster as it does on the controller: %w", module, err)
	}
}

// connectionArgs gives the options back. An empty one counts as not given.
func connectionArgs(c awsx.Connection) cluster.Args {
	return cluster.Args{
		"access_key":     c.AccessKey,
		"secret_key":     c.SecretKey,
		"session_token":  c.SessionToken,
		"profile":        c.Profile,
		"region":         c.Region,
		"endpoint_url":   c.EndpointURL,
		"validate_certs": c.ValidateCerts,
		"aws_ca_bundle":  c.CABundle,
		"aws_config":     c.Config,
	}
}
