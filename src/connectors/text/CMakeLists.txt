# What the connectors of text formats share.
rowferry_module()
