package launchconfig

import (
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/ec2fake"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// These values are in users' accounts. If one changes, their templates are lost to us.
func TestStoredMappingIsFixed(t *testing.T) {
	if NameTag != "ansiblego:launch-configuration" {
		t.Errorf("the tag is %q", NameTag)
	}
	for name, want := range map[string]string{
		"web":                    "ec2_lc.v1.web.4b5e57f6eb2f42b9039b3d1e",
		"acme compute_1-a.b/c":   "ec2_lc.v1.acme(20)compute_1-a.b/c.8215fa8be55a38b38a032176",
		"Zü(*):":                 "ec2_lc.v1.Z(C3)(BC)(28)(2A)(29)(3A).8a86cd5c513a027d6641353a",
		strings.Repeat("x", 255): "ec2_lc.v1." + strings.Repeat("x", 90) + ".d22609da3ae3956ca4877056",
		strings.Repeat("x ", 99): "ec2_lc.v1." + strings.Repeat("x(20)", 18) + ".918d814a172522659c8e0ed8",
	} {
		if got := TemplateName(name); got != want {
			t.Errorf("TemplateName(%q) = %q, want %q", name, got, want)
		}
	}
}

func FuzzTemplateName(f *testing.F) {
	long := strings.Repeat("x", 254)
	f.Add("a b", "a(20)b")
	f.Add("a%20b", "a b")
	f.Add("web", "Web")
	f.Add("web", "web ")
	f.Add(long+"1", long+"2")
	f.Add(strings.Repeat("節", 255), "\xff*{{ }}")
	valid := regexp.MustCompile(`^[a-zA-Z0-9().\-/_]{3,125}$`)
	f.Fuzz(func(t *testing.T, a, b string) {
		template := TemplateName(a)
		if !valid.MatchString(template) || a != "" && !StandsIn(template) {
			t.Errorf("%q gives the invalid name %q", a, template)
		}
		if a != b && strings.EqualFold(template, TemplateName(b)) {
			t.Errorf("%q and %q collide", a, b)
		}
		if back, ok := configurationName(template); ok && back != a || !ok && a != "" && len(a) <= 22 {
			t.Errorf("%q reads back as %q, %v", a, back, ok)
		}
	})
}

func addTemplate(t *testing.T, account *awstest.Account, template string, tags ...ec2types.Tag) {
	t.Helper()
	_, err := ec2.NewFromConfig(account.Config()).CreateLaunchTemplate(t.Context(), &ec2.CreateLaunchTemplateInput{
		LaunchTemplateName: &template, LaunchTemplateData: &ec2types.RequestLaunchTemplateData{},
		TagSpecifications: []ec2types.TagSpecification{{Tags: tags}},
	})
	if err != nil {
		t.Fatal(err)
	}
}

func tagged(name string) ec2types.Tag { return ec2types.Tag{Key: new(NameTag), Value: &name} }

func TestResolve(t *testing.T) {
	const name = "web 1"
	for id, c := range map[string]struct {
		configuration, template, foreign, denied bool
		want                                     string
	}{
		"configuration":             {configuration: true, want: "configuration"},
		"template":                  {template: true, want: "template"},
		"both":                      {configuration: true, template: true, want: "template"},
		"neither":                   {want: "not found"},
		"someone else's template":   {foreign: true, want: "not found"},
		"denied with configuration": {configuration: true, denied: true, want: "configuration"},
		"denied without":            {template: true, denied: true, want: "denied"},
	} {
		t.Run(id, func(t *testing.T) {
			account := awstest.New()
			ec2fake.TemplatesOf(account)
			if c.template {
				addTemplate(t, account, TemplateName(name), tagged(name))
			} else if c.foreign {
				addTemplate(t, account, TemplateName(name))
			}
			account.Answer = func(input any) (any, error) {
				switch _, configurations := input.(*autoscaling.DescribeLaunchConfigurationsInput); {
				case configurations && c.configuration:
					return &autoscaling.DescribeLaunchConfigurationsOutput{LaunchConfigurations: make([]astypes.LaunchConfiguration, 1)}, nil
				case configurations:
					return &autoscaling.DescribeLaunchConfigurationsOutput{}, nil
				case c.denied:
					return nil, awstest.Refusal("UnauthorizedOperation", "No.")
				}
				return nil, nil
			}
			source, err := Resolve(t.Context(), account.Config(), name, nil)
			outcomes := map[string]bool{
				"configuration": source.Configuration == name,
				"template":      source.Template != nil && *source.Template.Version == "1" && *source.Template.LaunchTemplateId != "",
				"not found":     errors.Is(err, ErrNotFound),
				"denied":        awsx.IsDenied(err),
			}
			for outcome, happened := range outcomes {
				if happened != (outcome == c.want) {
					t.Errorf("got %+v, %v; want %s", source, err, c.want)
				}
			}
		})
	}
}

func TestPresent(t *testing.T) {
	long := strings.Repeat("long ", 50)
	account := awstest.New()
	ec2fake.TemplatesOf(account)
	addTemplate(t, account, TemplateName(long), tagged(long))
	addTemplate(t, account, TemplateName(long+"copy"), tagged(long))
	for id, c := range map[string]struct {
		template, wantName string
		keepsTemplate      bool
		calls              int
	}{
		"ordinary template":      {template: "web", keepsTemplate: true},
		"look-alike":             {template: "ec2_lc.v1.web", keepsTemplate: true},
		"ours, deleted or not":   {template: TemplateName("web 1"), wantName: "web 1"},
		"long name":              {template: TemplateName(long), wantName: long, calls: 1},
		"long name, deleted":     {template: TemplateName(long + "gone"), calls: 1},
		"tag copied from others": {template: TemplateName(long + "copy"), keepsTemplate: true, calls: 1},
	} {
		t.Run(id, func(t *testing.T) {
			spec := &astypes.LaunchTemplateSpecification{LaunchTemplateName: &c.template}
			groups := []astypes.AutoScalingGroup{{LaunchTemplate: spec, Instances: []astypes.Instance{{LaunchTemplate: spec}, {LaunchConfigurationName: new("real")}}}}
			account.Calls = nil
			if err := Present(t.Context(), account.Config(), groups); err != nil {
				t.Fatal(err)
			}
			g, i := groups[0], groups[0].Instances[0]
			if aws.ToString(g.LaunchConfigurationName) != c.wantName || aws.ToString(i.LaunchConfigurationName) != c.wantName ||
				(g.LaunchTemplate != nil) != c.keepsTemplate || (i.LaunchTemplate != nil) != c.keepsTemplate ||
				*g.Instances[1].LaunchConfigurationName != "real" || len(account.Calls) != c.calls {
				t.Errorf("after %d calls: %s", len(account.Calls), ansiblemod.Marshal(g))
			}
		})
	}
}

func TestListReadsEveryPageOrNone(t *testing.T) {
	account := awstest.New()
	ec2fake.TemplatesOf(account)
	for _, name := range strings.Fields("a b c d e f g") {
		addTemplate(t, account, TemplateName(name), tagged(name))
	}
	broken := false
	account.Answer = func(input any) (any, error) {
		in, templates := input.(*ec2.DescribeLaunchTemplatesInput)
		if !templates {
			return &autoscaling.DescribeLaunchConfigurationsOutput{}, nil
		}
		if broken && in.NextToken != nil {
			return nil, awstest.Refusal("InvalidNextToken", "No.")
		}
		return nil, nil
	}
	if all, err := List(t.Context(), account.Config(), nil); err != nil || len(all.Templates) != 7 {
		t.Errorf("got %d templates, %v", len(all.Templates), err)
	}
	broken = true
	if all, err := List(t.Context(), account.Config(), nil); err == nil || all.Templates != nil {
		t.Errorf("got %d templates, %v", len(all.Templates), err)
	}
}
