-- Takes away what reaches outside, and replaces what could not be stopped or would differ from run to run.
local log, is_running, watch, search = ...
local error, next, rawget, select, tonumber, tostring, type = error, next, rawget, select, tonumber, tostring, type
local concat, move, pack, sort = table.concat, table.move, table.pack, table.sort
local rep, sub = string.rep, string.sub
local max, tointeger = math.max, math.tointeger

dofile, loadfile, string.dump, warn = nil, nil, nil, nil

local load_any = load
function load(chunk, name, _, ...)
  return load_any(chunk, name, "t", ...)
end

function print(...)
  local words = pack(...)
  for place = 1, words.n do words[place] = tostring(words[place]) end
  log(concat(words, "\t"))
end

function clamp(value, low, high) return value < low and low or value > high and high or value end
function map(value, in1, in2, out1, out2) return out1 + (value - in1) / (in2 - in1) * (out2 - out1) end
d2r, r2d = math.rad, math.deg

-- The same numbers and the same order on every run.

local seed = math.randomseed
function math.randomseed(first, ...) return seed(first or 0, ...) end
seed(0)

local function before(one, other)
  local kind = type(one)
  if kind ~= type(other) then return kind < type(other) end
  if kind == "number" or kind == "string" then return one < other end
  return one == false and other == true
end

local any_pairs = pairs
function pairs(of)
  local step, state, start = any_pairs(of)
  if step ~= next or type(state) ~= "table" then return step, state, start end
  local count = 0
  for key in next, state do
    if key ~= count + 1 then count = nil break end
    count = key
  end
  if count then return next, state, nil end

  local keys, place = {}, 0
  for key in next, state do keys[#keys + 1] = key end
  sort(keys, before)
  return function()
    repeat place = place + 1 until keys[place] == nil or rawget(state, keys[place]) ~= nil
    if keys[place] ~= nil then return keys[place], rawget(state, keys[place]) end
  end
end

-- Lua runs finalisers, and the handler of an error that a hook raised, with hooks off.

local set_any_metatable = setmetatable
function setmetatable(of, metatable)
  if type(metatable) == "table" and rawget(metatable, "__gc") ~= nil then
    error("a script in a document cannot use __gc", 2)
  end
  return set_any_metatable(of, metatable)
end

local any_xpcall = xpcall
function xpcall(body, handler, ...)
  return any_xpcall(body, function(cause)
    if is_running() then return handler(cause) end
    return cause
  end, ...)
end

-- An error that left a coroutine would close its variables with hooks off, so it is caught inside first.
local create, wrap, pcall = coroutine.create, coroutine.wrap, pcall
local function pass_on(is_sound, ...)
  if is_sound then return ... end
  error(..., 0)
end
local function caught(body)
  if type(body) ~= "function" then return body end
  return function(...) return pass_on(pcall(body, ...)) end
end
function coroutine.create(body) return watch(create(caught(body))) end
function coroutine.wrap(body) return watch(wrap(caught(body))) end

-- Loops in C that take no memory, and so meet no limit.

function string.rep(text, count, between)
  if text == "" and (between or "") == "" then return rep(text, clamp(tointeger(count) or 0, 0, 1)) end
  return rep(text, count, between)
end

function table.move(from, first, last, ...)
  if (tonumber(last) or 0) * 1.0 - (tonumber(first) or 0) > 3e7 then error("too many items to move", 2) end
  return move(from, first, last, ...)
end

-- Patterns. `search` gives where a match starts and ends, and then its captures.

local function start_of(text, init)
  init = init and (tointeger(init) or error("a position must be a whole number", 3)) or 1
  return init < 0 and max(#tostring(text) + init + 1, 1) or max(init, 1)
end

local function captures(text, first, last, ...)
  if first and select("#", ...) == 0 then return sub(text, first, last) end
  if first then return ... end
  return nil
end

function string.find(text, pattern, init, is_plain)
  return search(text, pattern, start_of(text, init), is_plain and "plain")
end

function string.match(text, pattern, init)
  return captures(text, search(text, pattern, start_of(text, init)))
end

function string.gmatch(text, pattern, init)
  local from, previous = start_of(text, init), nil
  local function advance(first, last, ...)
    if first then from, previous = last + 1, last end
    return captures(text, first, last, ...)
  end
  return function() return advance(search(text, pattern, from, "anywhere", previous)) end
end

local function expand(template, whole, found)
  local parts, from = {}, 1
  while true do
    local at = search(template, "%", from, "plain")
    parts[#parts + 1] = sub(template, from, at and at - 1 or -1)
    if not at then return concat(parts) end
    local letter = sub(template, at + 1, at + 1)
    parts[#parts + 1] = letter == "%" and "%" or letter == "0" and whole or found[tonumber(letter) or 0]
      or error("invalid use of '%" .. letter .. "' in replacement string", 3)
    from = at + 2
  end
end

function string.gsub(text, pattern, replacement, most)
  local kind, parts, count, from, previous = type(replacement), {}, 0, 1, nil
  local function replace(first, last, ...)
    if not first then return false end
    local whole, found, new = sub(text, first, last), {captures(text, first, last, ...)}, nil
    if kind == "function" then new = replacement(captures(text, first, last, ...))
    elseif kind == "table" then new = replacement[found[1]]
    else new = expand(replacement, whole, found) end
    parts[2 * count + 1], parts[2 * count + 2] = sub(text, from, first - 1), new or whole
    count, from, previous = count + 1, last + 1, last
    return sub(pattern, 1, 1) ~= "^"
  end
  while (not most or count < most) and replace(search(text, pattern, from, nil, previous)) do end
  return concat(parts) .. sub(text, from), count
end
