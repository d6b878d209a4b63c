# What the readers and writers of text formats share.
rowferry_module()
