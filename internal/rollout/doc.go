// Package rollout replaces the instances of an Auto Scaling group, a batch at a
// time, without giving up one that serves.
//
// [Next] makes every decision, and is pure: from a [State] and a [Snapshot] of
// the group it returns the next state and the moves to make. [After] takes note
// of how a move went. [Run] is the loop that calls AWS, and decides nothing.
//
//	Starting -> Claiming -> Configuring -> Replacing -> Balancing -> CleaningUp -> Finishing -> Done
//	                \____________\_____________\-> Restoring ------/
//	                                 on failure
//
// For each batch the rollout raises the desired capacity, waits until the new
// instances serve, and terminates old ones while decrementing. It never lowers
// the desired capacity in another way while there is a surplus, because AWS would
// then choose what to terminate, and by default it chooses the old instances.
//
// Where each promise of docs/rollouts.md is kept:
//
//	a replacement is on the wanted source and serves   fleet.go, balancers.go, State.pendingForBatch
//	healthy capacity does not fall                     State.retirable; in a clean-up, State.surplus; against AWS, protection.go
//	a failure puts a good source back                  restore.go
//	one owner                                          owner.go
//	sizes that others set are the final ones           State.adoptSizes
//	success leaves no candidate                        State.replace
//	one batch drains at a time                         State.runBatch
//	zones end balanced                                 zones.go
//	passing trouble is waited out                      State.noteError
package rollout
