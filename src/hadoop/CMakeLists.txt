rowferry_module()
