// Package task keeps slow work out of frames.
package task

// Queue runs tasks in the background, one after another, and hands their results
// back to the one goroutine that uses it. Each stems from something that the
// player did, which bounds their number. The zero value is ready to use.
type Queue struct{ pending []*task }

type task struct {
	done chan struct{}
	then func()
}

// Add runs work once the earlier tasks are done. What work returns, unless nil,
// is called by a later [Queue.Poll] or [Queue.Finish].
func (q *Queue) Add(work func() (then func())) {
	c := &task{done: make(chan struct{})}
	var earlier *task
	if q.Busy() {
		earlier = q.pending[len(q.pending)-1]
	}
	q.pending = append(q.pending, c)
	go func() {
		defer close(c.done)
		if earlier != nil {
			<-earlier.done
		}
		c.then = work()
	}()
}

// Busy reports whether a task's result is still to be taken.
func (q *Queue) Busy() bool { return len(q.pending) > 0 }

// Poll takes the results that are ready, without waiting.
func (q *Queue) Poll() {
	for q.Busy() {
		select {
		case <-q.pending[0].done:
			q.take()
		default:
			return
		}
	}
}

// Finish waits for every task and takes its result.
func (q *Queue) Finish() {
	for q.Busy() {
		<-q.pending[0].done
		q.take()
	}
}

func (q *Queue) take() {
	then := q.pending[0].then
	q.pending = q.pending[1:]
	if then != nil {
		then()
	}
}
