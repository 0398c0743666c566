package elbclassiclb

// AWS forgets which certificate and policies a listener had when it is deleted. So while one is being replaced,
// a tag on the balancer names them. A run that finds such a note finishes the work of a killed one.

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/elbx"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// notePrefix and the port make a note's key. Its value is the policies' names and
// the certificate's ARN, with spaces between.
const notePrefix = "ansiblego:listener-"

func noteKey(port int32) string { return fmt.Sprint(notePrefix, port) }

// noteOf returns the note for a port, or "". It leaves out a certificate that a tag cannot hold.
func (s *state) noteOf(port int32) string {
	const longestValue = 256
	policies := strings.Join(s.policiesOf(port), " ")
	whole := strings.TrimSpace(policies + " " + s.listeners[port].Certificate)
	if len(whole) > longestValue || strings.Contains(whole, ",") {
		return policies
	}
	return whole
}

// notedCertificate returns the certificate of a listener that a killed run was replacing, or "".
func (s *state) notedCertificate(port int32) string {
	for _, item := range s.notes[port] {
		if strings.HasPrefix(item, "arn:") {
			return item
		}
	}
	return ""
}

// takeTags sorts a balancer's tags into notes and the user's own.
func (s *state) takeTags(tags map[string]string) {
	s.tags = tags
	s.notes = map[int32][]string{}
	for key, value := range tags {
		suffix, isNote := strings.CutPrefix(key, notePrefix)
		if port, err := strconv.ParseUint(suffix, 10, 16); isNote && err == nil {
			s.notes[int32(port)] = strings.Fields(value)
			delete(s.tags, key)
		}
	}
}

// followNotes gives listeners their noted policies, unless someone has chosen others since.
func (s *state) followNotes() {
	isCustom := func(name string) bool { return !strings.HasPrefix(name, "ELBSecurityPolicy-") }
	for port, names := range s.notes {
		protocol := s.listeners[port].Protocol
		for _, name := range names {
			_, isCookie := s.cookies[name]
			isTLS := slices.Contains(elbx.Value(s.read.balancer.Policies).OtherPolicies, name)
			switch {
			case isCookie && isHTTP(protocol) && s.sticky[port] == "":
				s.sticky[port] = name
			case isTLS && isSecure(protocol) && !slices.ContainsFunc(s.tls[port], isCustom):
				s.tls[port] = []string{name}
			}
		}
	}
	s.notes = nil
}

// setNotedTLS gives listeners the TLS policies that followNotes chose.
func (e *edit) setNotedTLS() {
	for _, port := range slices.Sorted(maps.Keys(e.now.notes)) {
		if names := e.want.tls[port]; len(names) > 0 && !sets.Equal(e.now.tls[port], names) {
			e.now.tls[port] = names
			after := e.now.clone()
			e.add(func(ctx context.Context) error { return e.putPolicies(ctx, after, port) }, "restore the TLS policy on port %d of", port)
		}
	}
}

// removeOldNotes comes once the listeners have the policies that an earlier run noted.
func (e *edit) removeOldNotes() {
	var keys []string
	for port := range e.now.notes {
		keys = append(keys, noteKey(port))
	}
	if len(keys) > 0 {
		slices.Sort(keys)
		e.write(func(ctx context.Context) error { return e.removeNotes(ctx, keys) }, "remove tags %s from", listed(keys))
	}
}

func (e *edit) removeNotes(ctx context.Context, keys []string) error {
	err := e.untag(ctx, keys)
	if awsx.IsDenied(err) {
		ansiblemod.Warnf(ctx, "Removing the tags %s from load balancer %s was denied, so every run tries again and reports a change. Allow elasticloadbalancing:RemoveTags.", listed(keys), e.Name)
		return nil
	}
	return err
}

// writeNotes notes the certificates and policies that the ports have in s, and returns the keys. An earlier run's note stays.
func (e *edit) writeNotes(ctx context.Context, s *state, ports []int32) ([]string, error) {
	tags := map[string]string{}
	for _, port := range ports {
		if note := s.noteOf(port); note != "" && s.notes[port] == nil {
			tags[noteKey(port)] = note
		}
	}
	if len(tags) == 0 {
		return nil, nil
	}
	_, err := e.api.AddTags(ctx, &elb.AddTagsInput{LoadBalancerNames: []string{e.Name}, Tags: tagList(tags)})
	if awsx.IsCode(err, "TooManyTags") {
		ansiblemod.Warnf(ctx, "Load balancer %s has no room for a tag that names a listener's policies while it is replaced.", e.Name)
		return nil, nil
	}
	if awsx.IsDenied(err) {
		ansiblemod.Warnf(ctx, "Tagging load balancer %s was denied, so a run that is killed while it replaces a listener loses that listener's policies. Allow elasticloadbalancing:AddTags.", e.Name)
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("note its policies in a tag: %w", err)
	}
	return slices.Sorted(maps.Keys(tags)), nil
}
