// Package awstest is an in-memory AWS account for tests. It routes calls to the
// fakes of single services, which are in the packages below it, logs them, and
// lets a test make them fail. It follows the time package, so waits pass at
// once under testing/synctest.
//
// A service is a struct. Each of its methods of the form
//
//	func (s *Service) Operation(*sdk.OperationInput) (*sdk.OperationOutput, error)
//
// answers the operation with that input type, under the account's lock.
package awstest

import (
	"fmt"
	"path"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Where the account is.
const (
	AccountID = "123456789012"
	Region    = "us-east-1"
)

// Zones are the region's Availability Zones.
var Zones = []string{Region + "a", Region + "b", Region + "c"}

// Account is one region of one account. Tests use its fields, and those of its
// services, between calls, in a hook, or in Do. Hooks run under the lock, so they must not sleep.
type Account struct {
	// Before may refuse a call.
	Before func(Call) error
	// Answer may answer a call in place of the services, by returning an output or an error.
	Answer func(input any) (any, error)
	// After sees each call that was made, and may replace its reply with an error.
	After func(Call) error
	// Calls lists the calls so far, without those that a hook or an outage refused.
	Calls []Call
	// Latency is how long each call takes to reach the account. Calls that are made together wait together.
	Latency time.Duration

	lock       sync.Mutex
	services   []any
	operations map[reflect.Type]operation // by the type of the input
	outage     atomic.Pointer[outage]
	ids, uuids int
}

type operation struct {
	service any
	method  reflect.Value
}

type outage struct {
	ends time.Time
	err  error
}

// Timed is a service in which things happen as time passes.
type Timed interface {
	// CatchUp does what AWS would have done by now. It runs before each call and after each write.
	CatchUp()
}

// Lagging is a service whose reads can lag behind its writes.
type Lagging interface {
	// BeforeWrite runs before each write that the service answers, so that it can keep the old state.
	BeforeWrite()
}

// New returns an account with no services.
func New() *Account {
	return &Account{operations: map[reflect.Type]operation{}}
}

// Register adds a service. Its operations replace those of earlier services.
func (a *Account) Register(service any) {
	a.services = append(a.services, service)
	for method, value := range reflect.ValueOf(service).Methods() {
		signature := value.Type()
		if signature.NumIn() == 1 && strings.HasSuffix(signature.In(0).String(), "."+method.Name+"Input") {
			a.operations[signature.In(0)] = operation{service, value}
		}
	}
}

// Service returns the account's service of type S. If there is none yet, it registers the one that create makes.
func Service[S any](a *Account, create func() S) S {
	for _, service := range a.services {
		if found, ok := service.(S); ok {
			return found
		}
	}
	service := create()
	a.Register(service)
	return service
}

// Advance brings every service up to the present. Each call begins with it.
func (a *Account) Advance() {
	for _, service := range a.services {
		if timed, ok := service.(Timed); ok {
			timed.CatchUp()
		}
	}
}

// Do runs f under the lock, with the state up to date. It is how a test reads or
// changes the state while other goroutines make calls. Hooks already hold the lock, and must not use it.
func (a *Account) Do(f func()) {
	a.lock.Lock()
	defer a.lock.Unlock()
	a.Advance()
	f()
	a.Advance()
}

// Outage fails every call with err for the next d, while the services carry on.
// Before sees those calls. Any goroutine or hook may use it.
func (a *Account) Outage(d time.Duration, err error) {
	a.outage.Store(&outage{time.Now().Add(d), err})
}

// invoke makes one call, through the hooks.
func (a *Account) invoke(actor string, input any) (any, error) {
	time.Sleep(a.Latency)
	a.lock.Lock()
	defer a.lock.Unlock()
	a.Advance()
	call := Call{Input: input, At: time.Now(), Actor: actor}
	call.Service, call.Operation = namesOf(reflect.TypeOf(input))
	if a.Before != nil {
		if err := a.Before(call); err != nil {
			return nil, err
		}
	}
	if o := a.outage.Load(); o != nil && time.Now().Before(o.ends) {
		return nil, o.err
	}
	var output any
	var err error
	if a.Answer != nil {
		output, err = a.Answer(input)
		if err != nil {
			return nil, err
		}
	}
	a.Calls = append(a.Calls, call)
	if output == nil {
		output, err = a.dispatch(call)
	}
	if a.After != nil {
		if lost := a.After(call); lost != nil {
			return nil, lost
		}
	}
	return output, err
}

// dispatch hands a call to the service that has its operation.
func (a *Account) dispatch(call Call) (any, error) {
	op, found := a.operations[reflect.TypeOf(call.Input)]
	if !found {
		return nil, Refusal("InvalidAction", "the fake has no %s", call.Action())
	}
	if lagging, ok := op.service.(Lagging); ok && call.Writes() {
		lagging.BeforeWrite()
	}
	results := op.method.Call([]reflect.Value{reflect.ValueOf(call.Input)})
	if call.Writes() {
		a.Advance()
	}
	err, _ := results[1].Interface().(error)
	return results[0].Interface(), err
}

// namesOf gives "ec2" and "CreateTags" for *ec2.CreateTagsInput.
func namesOf(input reflect.Type) (service, operation string) {
	return path.Base(input.Elem().PkgPath()), strings.TrimSuffix(input.Elem().Name(), "Input")
}

// scramble spreads consecutive numbers, so that ids come in no useful order, like AWS's.
func scramble(n int) uint32 { return uint32(n) * 2654435761 }

// NextID returns a new id of EC2's form, such as i-0000000009e3779b1 for the prefix "i".
func (a *Account) NextID(prefix string) string {
	a.ids++
	return fmt.Sprintf("%s-%017x", prefix, scramble(a.ids))
}

// NextUUID returns a new UUID.
func (a *Account) NextUUID() string {
	a.uuids++
	return fmt.Sprintf("%08x-0000-4000-8000-%012x", scramble(a.uuids), a.uuids)
}
