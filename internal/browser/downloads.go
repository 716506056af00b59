package browser

import cdpbrowser "github.com/chromedp/cdproto/browser"

func (c *chrome) onDownloadBegan(event cdpbrowser.EventDownloadWillBegin) {
	download := &Download{Name: event.SuggestedFilename, Done: make(chan struct{})}
	c.mu.Lock()
	c.downloads[event.GUID] = download
	c.mu.Unlock()
	c.listener.DownloadBegan(string(event.FrameID), download)
}

func (c *chrome) onDownloadProgress(event cdpbrowser.EventDownloadProgress) {
	c.mu.Lock()
	defer c.mu.Unlock()
	download := c.downloads[event.GUID]
	if download == nil || event.State == cdpbrowser.DownloadProgressStateInProgress {
		return
	}
	if event.State == cdpbrowser.DownloadProgressStateCompleted {
		download.Path = event.FilePath
	}
	delete(c.downloads, event.GUID)
	close(download.Done)
}
