package jobs

// ResolveFile gives the real path of a file that the file policy lets an agent read.
func (s *Service) ResolveFile(path string) (string, error) { return s.files.Resolve(path) }
