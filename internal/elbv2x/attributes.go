package elbv2x

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// Attributes are the settings of a balancer or target group, under AWS's dotted names.
type Attributes map[string]string

// Set stores an option's value as text, if the task gives one.
func Set[T any](attributes Attributes, name string, value *T) {
	if value != nil {
		attributes[name] = fmt.Sprint(*value)
	}
}

// With returns a copy with given on top.
func (a Attributes) With(given Attributes) Attributes {
	all := Attributes{}
	maps.Copy(all, a)
	maps.Copy(all, given)
	return all
}

// Only returns the values of the attributes that given names.
func (a Attributes) Only(given Attributes) Attributes {
	some := Attributes{}
	for name := range given {
		some[name] = a[name]
	}
	return some
}

// Changes returns the given attributes that differ. Those whose names start with
// together are all returned if one is, since AWS checks them against each other.
func (a Attributes) Changes(given Attributes, together string) Attributes {
	changes := Attributes{}
	related := Attributes{}
	anyRelated := false
	for name, value := range given {
		isRelated := strings.HasPrefix(name, together)
		if isRelated {
			related[name] = value
		}
		if a[name] != value {
			changes[name] = value
			anyRelated = anyRelated || isRelated
		}
	}
	if anyRelated {
		return changes.With(related)
	}
	return changes
}

// Names lists the attributes for a message.
func (a Attributes) Names() string { return strings.Join(slices.Sorted(maps.Keys(a)), ", ") }

// BalancerAttributes reads a balancer's attributes.
func (c Client) BalancerAttributes(ctx context.Context, arn *string) (Attributes, error) {
	if planned, known := PlannedAttributes.Lookup(ctx, aws.ToString(arn)); known {
		return planned, nil
	}
	out, err := c.DescribeLoadBalancerAttributes(ctx, &elbv2.DescribeLoadBalancerAttributesInput{LoadBalancerArn: arn})
	if err != nil {
		return nil, wrap("read the load balancer's attributes", err)
	}
	attributes := Attributes{}
	for _, attribute := range out.Attributes {
		attributes[aws.ToString(attribute.Key)] = aws.ToString(attribute.Value)
	}
	return attributes, nil
}

// GroupAttributes reads a target group's attributes.
func (c Client) GroupAttributes(ctx context.Context, arn *string) (Attributes, error) {
	if planned, known := PlannedAttributes.Lookup(ctx, aws.ToString(arn)); known {
		return planned, nil
	}
	out, err := c.DescribeTargetGroupAttributes(ctx, &elbv2.DescribeTargetGroupAttributesInput{TargetGroupArn: arn})
	if err != nil {
		return nil, wrap("read the target group's attributes", err)
	}
	attributes := Attributes{}
	for _, attribute := range out.Attributes {
		attributes[aws.ToString(attribute.Key)] = aws.ToString(attribute.Value)
	}
	return attributes, nil
}

// resultKey turns idle_timeout.timeout_seconds into idle_timeout_timeout_seconds.
func resultKey(attribute string) string { return strings.ReplaceAll(attribute, ".", "_") }

// Attach adds each attribute to the top level of the task's result.
func (a Attributes) Attach(ctx context.Context) {
	for name, value := range a {
		ansiblemod.Attach(ctx, resultKey(name), value)
	}
}

// Beside returns one object with the keys of view, which must have some, and the attributes.
func (a Attributes) Beside(view any) json.RawMessage {
	own := ansiblemod.Marshal(view)
	if len(a) == 0 {
		return own
	}
	keyed := map[string]string{}
	for name, value := range a {
		keyed[resultKey(name)] = value
	}
	return slices.Concat(own[:len(own)-1], []byte(","), ansiblemod.Marshal(keyed)[1:])
}
