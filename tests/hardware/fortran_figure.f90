! Prints whichgpu's figure for the caller, and the CUDA runtime's, in one program.
program fortran_figure
   use, intrinsic :: iso_c_binding
   use whichgpu
   implicit none
   integer(c_int64_t) :: available, total
   integer(c_size_t) :: cuda_free, cuda_total

   interface
      integer(c_int) function cuda_mem_get_info(free, total) bind(c, name="cudaMemGetInfo")
         import :: c_int, c_size_t
         integer(c_size_t), intent(out) :: free, total
      end function
   end interface

   if (cuda_mem_get_info(cuda_free, cuda_total) /= 0) stop 1
   call whichgpu_memory(available, total)
   print '(i0, 1x, i0)', available, cuda_free
end program
