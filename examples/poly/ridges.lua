-- Ranges of hills at dusk, from back to front. Later primitives cover earlier ones.
local ranges = parameter("ranges", 9, {type = "integer", min = 1, max = 60})
local mood = parameter("mood", "dusk", {choices = {"dusk", "dawn"}})
local sky = ({dusk = {{0.16, 0.13, 0.36}, {1, 0.6, 0.38}}, dawn = {{0.3, 0.55, 0.8}, {1, 0.92, 0.75}}})[mood]

poly{
  point = {{p = {0, 0}}, {p = {width, 0}}, {p = {width, height}}, {p = {0, height}}},
  prim = {{type = "polygon", pref = {1, 2, 3, 4}}},
  detail = {zenith = sky[1], horizon = sky[2], sun = {0.68 * width, 0.4 * height}, size = height, frag = [[
    void main() {
      float from_sun = distance(p, sun) / size;
      vec3 air = mix(zenith, horizon, smoothstep(0.0, 0.55, p.y / size)) + 0.25 * exp(-9.0 * from_sun);
      outColor = vec4(mix(vec3(1.0, 0.96, 0.85), air, smoothstep(0.068, 0.071, from_sun)), 1.0);
    }]]},
}

local function mix(from, to, amount)
  return {map(amount, 0, 1, from[1], to[1]), map(amount, 0, 1, from[2], to[2]), map(amount, 0, 1, from[3], to[3])}
end

for range = 1, ranges do
  local near, phases = range / ranges, {}
  for octave = 1, 7 do phases[octave] = TPI * math.random() end
  local rock = mix(mix(sky[2], sky[1], 0.35), {0.05, 0.04, 0.14}, near ^ 0.8)
  local mist = mix(rock, sky[2], 0.55 * (1 - near))

  local hills, crest = {point = {}, prim = {{type = "triangleb", pref = {}}}}, {}
  for x = 0, width + 3, 3 do
    local u, rise = (x + 30 * near ^ 2 * time) / height, 0
    for octave, phase in ipairs(phases) do
      rise = rise + (1 - math.abs(math.sin(u * (3 - 1.6 * near) * 1.93 ^ (octave - 1) + phase))) / 2.15 ^ octave
    end
    local foot = height * (0.47 + 0.55 * near ^ 1.4)
    table.insert(hills.point, {p = {x, foot - height * (0.1 + 0.14 * near) * rise}, color = rock})
    table.insert(crest, #hills.point)
    table.insert(hills.point, {p = {x, foot + 0.16 * height}, color = mist})
  end
  for place = 1, #hills.point do hills.prim[1].pref[place] = place end
  poly(hills)

  -- A vertex's colour wins over its point's, so the crest can catch the light.
  local glow = {}
  for place, point in ipairs(crest) do glow[place] = {pref = point, color = mix(rock, sky[2], 0.45)} end
  strokeWidth(1)
  poly{point = hills.point, vertex = glow, prim = {{type = "line", vref = table.move(hills.prim[1].pref, 1, #glow, 1, {})}}}
end
