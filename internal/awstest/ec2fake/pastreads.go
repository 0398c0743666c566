package ec2fake

import (
	"time"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// pastReads holds earlier states, oldest first, for reads that lag behind writes.
type pastReads[State any] []pastRead[State]

type pastRead[State any] struct {
	state State
	until time.Time
}

// keep is called before a write. Reads go on showing the state for the time of the lag.
func (p *pastReads[State]) keep(state State, lag time.Duration) {
	if lag > 0 {
		*p = append(*p, pastRead[State]{awstest.Copy[State](state), time.Now().Add(lag)})
	}
}

// visible returns what a read shows now.
func (p *pastReads[State]) visible(current State) State {
	for _, past := range *p {
		if time.Now().Before(past.until) {
			return past.state
		}
	}
	return current
}
