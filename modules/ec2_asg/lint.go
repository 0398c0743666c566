package ec2asg

import (
	"context"
	"fmt"

	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/desired"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/options"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func lint(_ context.Context, l *ansiblemod.Linter, o *options.Options) {
	if o.Absent() {
		return
	}
	for i := range o.Tags {
		l.Refuse(fmt.Sprintf("tags[%d]", i), o.CheckTagForm(i))
	}
	if o.MinSize != nil && o.MaxSize != nil {
		l.Refuse("min_size", desired.CheckSizes(o))
	}
}
