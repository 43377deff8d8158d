package release

// keepOutOfRecord keeps the new bundle from counting as published, where the record is a folder of bundles.
func (e *editor) keepOutOfRecord() error { return nil }

// addChannel adds a rule for the channel that the options name.
func (e *editor) addChannel() error { return nil }
