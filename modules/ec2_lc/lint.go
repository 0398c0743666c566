package ec2lc

import (
	"context"

	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func lint(ctx context.Context, l *ansiblemod.Linter, p *params) {
	if p.absent() || !l.Known("volumes") {
		return
	}
	_, err := launchconfig.ParseVolumes(ctx, p.Volumes)
	l.Refuse("volumes", err)
}
