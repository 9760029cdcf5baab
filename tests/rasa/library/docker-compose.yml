services:
  actions: {image: library-actions}
---
not: ours
