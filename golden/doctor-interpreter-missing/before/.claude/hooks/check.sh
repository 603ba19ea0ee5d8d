#!/usr/bin/env ruby9
puts 1
