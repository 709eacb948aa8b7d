-- Seeds at the golden angle, as flat arrays, inside two rings of shaded petals.
local seeds = parameter("seeds", 1400, {type = "integer", min = 1, max = 200000})
local petal_color = parameter("petal_color", "#ffc21a", {doc = "The colour of a petal's tip."})
local angle = parameter("angle", TPI / PHI ^ 2, {min = 0, max = TPI, doc = "The turn from one seed to the next."})

background(0.07, 0.13, 0.2)
move(width / 2, height / 2)
scale(math.min(width, height) / 2.1)

local petal = {point = {}, prim = {{type = "triangleb", pref = {}}}, detail = {tip = petal_color, frag = [[
  void main() {
    float veins = 0.04 * cos(14.0 * uv.y) * (1.0 - uv.x);
    vec3 paint = mix(tip * vec3(0.85, 0.4, 0.1), tip, smoothstep(0.0, 0.7, uv.x));
    outColor = vec4(paint * light * (1.0 - 0.22 * uv.y * uv.y + veins), 1.0);
  }]]}}
for step = 0, 24 do
  local along = step / 24
  for side = -1, 1, 2 do
    local half_width = 0.085 * math.sin(PI * (0.12 + 0.88 * along)) ^ 0.8
    table.insert(petal.point, {p = {0.48 + 0.52 * along, side * half_width}, uv = {along, side}})
    table.insert(petal.prim[1].pref, #petal.point)
  end
end

for ring, light in ipairs{0.72, 1} do
  petal.detail.light = light
  setPoly(petal)
  for place = 1, 21 do
    beginGroup()
    rotate(TPI * (place + ring / 2) / 21 + 0.04 * math.random())
    scale(1.04 - 0.05 * ring - 0.05 * math.random())
    poly()
    endGroup()
  end
end

dot(0.12, 0.06, 0.02)
dotRadius(0.55)
poly{point = {{p = {0, 0}}}, prim = {{type = "points", pref = {1}}}}

local p, color, draw_width, all = {}, {}, {}, {}
for seed = 1, seeds do
  local out = math.sqrt(seed / seeds)
  local radius = 0.535 * out
  table.move({radius * math.cos(seed * angle), radius * math.sin(seed * angle), 0}, 1, 3, 3 * seed - 2, p)
  table.move({0.35 + 0.55 * out ^ 3, 0.42 - 0.6 * out + 0.7 * out ^ 3, 0.08}, 1, 3, 3 * seed - 2, color)
  draw_width[seed], all[seed] = (0.52 + 0.32 * out) / math.sqrt(seeds), seed
end
poly{point = {p = p, color = color, draw_width = draw_width}, prim = {{type = "points", pref = all}}}
