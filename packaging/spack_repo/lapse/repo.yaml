repo:
  namespace: lapse
  api: v2.0
