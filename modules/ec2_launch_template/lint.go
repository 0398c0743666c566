package ec2launchtemplate

import (
	"context"
	"strings"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func lint(ctx context.Context, l *ansiblemod.Linter, p *params) {
	p.TemplateName = strings.TrimSpace(p.TemplateName)
	if p.TemplateName != "" {
		l.Refuse("template_name", p.checkName())
	}
	if p.absent() {
		return
	}
	_, err := p.userData(ctx)
	l.Refuse("user_data", err)
	if l.Known("block_device_mappings") {
		given, _ := p.request(ctx) // its errors are about other options
		l.Refuse("block_device_mappings", reconcileVolumes(given.data.BlockDeviceMappings))
	}
}
