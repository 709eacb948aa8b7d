-- A torus knot that turns: a tube lit by its own shader, with beads that run along it.
local turns = parameter("turns", 2, {type = "integer", min = 1, max = 12, doc = "Times round the ring."})
local loops = parameter("loops", 5, {type = "integer", min = 1, max = 12, doc = "Times through its hole."})
local has_beads = parameter("beads", true)
local ALONG, AROUND, THICKNESS = 600, 24, 0.1

background(0.96, 0.94, 0.9)
dim3()
move(width / 2, height / 2)
scale(math.min(width, height) / 3.2)
rotateX(-0.5)
rotateZ(0.3 * time)

-- The point `distance` from the knot's centre line at `u`, in the direction `v` round it, and that direction.
local function on_tube(u, v, distance)
  local ring, hole = TPI * turns * u, TPI * loops * u
  local cos_ring, sin_ring, cos_hole, sin_hole = math.cos(ring), math.sin(ring), math.cos(hole), math.sin(hole)
  local radius = 1 + 0.36 * cos_hole
  local outward = {cos_hole * cos_ring, cos_hole * sin_ring, sin_hole}
  local lean = math.atan(0.36 * loops, radius * turns)
  local a, b = math.sin(lean), math.cos(lean)
  local aside = {-a * sin_ring + b * sin_hole * cos_ring, a * cos_ring + b * sin_hole * sin_ring, -b * cos_hole}
  local p, normal = {radius * cos_ring, radius * sin_ring, 0.36 * sin_hole}, {}
  for axis = 1, 3 do
    normal[axis] = math.cos(TPI * v) * outward[axis] + math.sin(TPI * v) * aside[axis]
    p[axis] = p[axis] + distance * normal[axis]
  end
  return p, normal
end

local tube = {point = {}, prim = {}, detail = {frag = [[
  void main() {
    vec3 n = normalize(normal), light = normalize(vec3(-0.4, -0.7, -0.6));
    vec3 paint = 0.55 + 0.4 * cos(6.2832 * (along + vec3(0.0, 0.33, 0.6)));
    float shine = pow(max(dot(n, normalize(light - vec3(0, 0, 1))), 0.0), 60.0);
    outColor = vec4(paint * (0.62 + 0.42 * dot(n, light)) + 0.5 * shine, 1.0);
  }]]}}
for step = 0, ALONG do
  local strip = {}
  for turn = 0, AROUND do
    local p, normal = on_tube(step / ALONG, turn / AROUND, THICKNESS)
    table.insert(tube.point, {p = p, normal = normal, along = step / ALONG})
    table.move({#tube.point, #tube.point - AROUND - 1}, 1, 2, #strip + 1, strip)
  end
  if step > 0 then table.insert(tube.prim, {type = "triangleb", pref = strip}) end
end
poly(tube)

if has_beads then
  local wire, beads, points = {}, {}, {}
  for step = 1, 2400 do
    local u = step / 2400
    points[step], wire[step] = {p = on_tube(u, 40 * u - time / 2, 1.35 * THICKNESS)}, step
    if step % 15 == 0 then table.insert(beads, step) end
  end
  stroke(0.2, 0.2, 0.25)
  dot(0.2, 0.2, 0.25)
  strokeWidth(0.008)
  dotRadius(0.018)
  poly{point = points, prim = {{type = "linelc", pref = wire}, {type = "pointb", pref = beads}}}
end
