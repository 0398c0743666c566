package rollout

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/sorting"
)

// restore takes the group off a source that has failed. If the group kept it, every later
// scale-out would launch bad instances, and every scale-in take good ones.
func (s *State) restore(snap Snapshot) []Move {
	live := snap.Source
	switch {
	case s.onWantedSource(snap), s.Record.onTrial(live.Pinned): // it is ours to undo
	case !s.source.configured && s.Task.Settings != nil:
		return s.keepSource(snap, fmt.Sprintf("It still launches from %v", live.Pinned))
	default:
		return s.keepSource(snap, fmt.Sprintf("It keeps launching from %v, which someone else has set", live.Pinned))
	}
	var missing string
	for _, good := range s.goodSources(snap) {
		switch {
		case good.Empty() || slices.Contains(s.source.unusable, good.Key()):
			missing = ", because what its old instances run has been deleted or is refused. Give it a good source before it scales"
		case reflect.DeepEqual(good.Request(), live.Pinned.Request()):
			return s.keepSource(snap, fmt.Sprintf("It still launches from %v%s", live.Pinned, missing))
		default:
			return []Move{{Kind: Restore, Source: good, Report: fmt.Sprintf("go back to %v", good)}}
		}
	}
	return s.keepSource(snap, fmt.Sprintf("It still launches from %v%s", live.Pinned, missing))
}

func (s *State) keepSource(snap Snapshot, note string) []Move {
	s.outcome.sourceNote = note
	s.enter(CleaningUp, snap.Now)
	return nil
}

// noteRestored is for a Restore that AWS has accepted.
func (s *State) noteRestored(good asgx.Source) {
	note := fmt.Sprintf("It has gone back to launching from %v", good)
	if at := slices.IndexFunc(s.source.live.Templates(), asgx.Floats); at >= 0 {
		version := asgx.VersionOf(s.source.live.Templates()[at])
		note += fmt.Sprintf(", and follows %s again only when a task gives that as launch_template.version", version)
	}
	s.outcome.sourceNote = note
	s.source.restored = true
	s.source.lastBadArrival = len(s.instances)
	if s.outcome.failure == nil {
		s.warnf("No batch of the unfinished replacement in group %q had passed. %s.", s.Task.Group, note)
	}
}

// goodSources returns the sources to go back to, best first: what most of the
// old, good instances run, then what fewer run or those ran that have gone, then the group's previous one.
// The source that the task gave is no exception: an earlier task may have set it.
func (s *State) goodSources(snap Snapshot) []asgx.Source {
	old := s.oldInstances(snap)
	origins := slices.Concat(s.goodOrigins(snap), s.source.origins)
	// A run that took over knows the previous source only by its hash.
	for _, origin := range s.rankOrigins(old) {
		if hash(origin.Key()) == s.Record.From {
			origins = append(origins, origin)
		}
	}
	var sources []asgx.Source
	for _, origin := range origins {
		sources = append(sources, s.sourceLike(origin, origins, snap.Source.Pinned))
	}
	if s.Task.Unfinished == nil {
		sources = append(sources, s.source.previous)
	}
	return sources
}

// goodOrigins ranks what the old instances run. One that serves in all balancers counts before any that serve in some.
func (s *State) goodOrigins(snap Snapshot) []asgx.Source {
	old := s.oldInstances(snap)
	return slices.Concat(s.rankOrigins(asgx.Select(old, s.serves)), s.rankOrigins(asgx.Select(old, s.good)))
}

// oldInstances returns all that this rollout has not launched, candidates or not.
// That includes those which a dead run launched from another source.
func (s *State) oldInstances(snap Snapshot) []types.Instance {
	return asgx.Select(snap.Group.Instances, func(i types.Instance) bool {
		return asgx.Counts(i) && (s.info(i).arrival == 0 || !s.Task.Source.Launched(i))
	})
}

// rankOrigins returns what the instances were launched from, the most common first.
// On a tie, one that is not on trial comes before the one that is.
func (s *State) rankOrigins(instances []types.Instance) []asgx.Source {
	origins := map[string]asgx.Source{}
	votes := map[string]int32{}
	onTrial := map[string]int{}
	for _, i := range instances {
		origin := asgx.OriginOf(i)
		origins[origin.Key()] = origin
		votes[origin.Key()] += asgx.Weight(i)
		if s.Task.Source.Launched(i) {
			onTrial[origin.Key()] = 1
		}
	}
	keys := sorting.SortedFunc(maps.Keys(origins), func(a, b string) int {
		return cmp.Or(
			cmp.Compare(votes[b], votes[a]),
			cmp.Compare(onTrial[a], onTrial[b]),
			cmp.Compare(a, b),
		)
	})
	var ranked []asgx.Source
	for _, key := range keys {
		ranked = append(ranked, origins[key])
	}
	return ranked
}

// sourceLike returns a source that launches what an instance of the given origin
// runs. An instance does not show its group's mixed instances policy, so that comes
// from the previous source, or else from the live one. Each template in it gets
// the version of the first of the ranked origins that has that template.
func (s *State) sourceLike(origin asgx.Source, ranked []asgx.Source, live asgx.Source) asgx.Source {
	if origin.Template == nil {
		return origin
	}
	versions := append([]asgx.Source{origin}, ranked...)
	pin := func(t *asgx.Template) *asgx.Template {
		for _, other := range versions {
			if asgx.SameTemplate(other.Template, t) {
				return other.Template
			}
		}
		return t
	}
	isOrigin := func(t *asgx.Template) bool { return asgx.SameTemplate(t, origin.Template) }
	for _, base := range []asgx.Source{s.source.previous, live} {
		if slices.ContainsFunc(base.Templates(), isOrigin) {
			return base.WithTemplates(pin)
		}
	}
	if s.source.previous.Mixed == nil {
		return origin
	}
	main := s.source.previous.Templates()[0]
	return s.source.previous.WithTemplates(func(t *asgx.Template) *asgx.Template {
		if t == main {
			return origin.Template
		}
		return pin(t)
	})
}
