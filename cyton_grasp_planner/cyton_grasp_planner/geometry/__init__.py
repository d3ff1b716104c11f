"""Poses, meshes, bounding trees and distance fields."""
