# Two replicas behind nginx, at http://localhost:8080/saddlescope/
x-replica: &replica
  build: .
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  mem_limit: 2g

services:
  first: *replica
  second: *replica
  proxy:
    image: nginx:stable-alpine
    restart: unless-stopped
    depends_on: [first, second]
    ports: ["8080:8080"]
    volumes: ["./deploy/nginx.conf:/etc/nginx/conf.d/default.conf:ro"]
