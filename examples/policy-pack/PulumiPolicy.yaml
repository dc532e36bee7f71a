runtime: nodejs
description: Remediations that keep a database password secret
