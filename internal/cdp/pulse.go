package cdp

import "time"

// pulses is how many times a connection is looked at within its patience.
const pulses = 20

// Watch ends the connection when commands are waiting and the browser has said nothing for so long, not even in answer
// to ping, a method that needs no page. A browser that is frozen closes no pipe and no socket.
func (c *Conn) Watch(ping string, patience time.Duration) {
	c.running.Go(func() {
		// Ticks are counted, not time, as it may be this process that was frozen.
		ticker := time.NewTicker(patience / pulses)
		defer ticker.Stop()
		for {
			select {
			case <-c.done:
				return
			case <-ticker.C:
			}
			c.mu.Lock()
			if len(c.waiting) > 0 {
				c.silence++
			}
			silence := c.silence
			c.mu.Unlock()
			if silence == 2 {
				c.send(c.root, ping, Empty{})
			} else if silence > pulses {
				_ = c.transport.Close()
				return
			}
		}
	})
}

// IsSilent reports whether the whole browser, and not only this target, has left Watch's ping unanswered for a while.
func (s *Session) IsSilent() bool {
	s.conn.mu.Lock()
	defer s.conn.mu.Unlock()
	return s.conn.silence > 3
}
